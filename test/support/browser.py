#!/usr/bin/env python3
"""browser.py PAGE STEP...: opens a file in Chromium, and takes the steps as a reader would.

  type:TEXT         presses a key for each character
  key:NAME          presses Tab or Enter
  click:SELECTOR    clicks with the mouse
  print:EXPRESSION  prints the value of some JavaScript
  size:WIDTHxHEIGHT, dark, no-scripts   change the browser, and load the page again
  picture:FILE      saves a screenshot

It fails if the page asks for any other file, or if its script throws.
"""
import base64
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    """Speaks the DevTools protocol over pipes, so no port is opened."""

    def __init__(self, profile: str) -> None:
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", "chromium", "--headless",
             "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--remote-debugging-pipe",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env={**os.environ, "HOME": profile})
        self.pending = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in "Page", "Network", "Runtime":
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.pending:
            self.pending += self.process.stdout.read(1 << 20) or sys.exit("Chromium has ended")
        text, self.pending = self.pending.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        self.events.append(message)
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while "id" not in (message := self.receive()):
            pass
        return message["result"] if "result" in message else sys.exit(str(message))

    def load(self, address: str) -> None:
        start = len(self.events)
        self.call("Page.navigate", url=address)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events[start:]):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return sys.exit(str(answer)) if "exceptionDetails" in answer else answer["result"].get("value")

    def press(self, key: str) -> None:
        text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                      windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def click(self, selector: str) -> None:
        x, y = self.evaluate(f"(item => (item.scrollIntoView({{block: 'center'}}), item = item.getClientRects()[0],"
                             f"[item.x + item.width / 2, item.y + item.height / 2]))"
                             f"(document.querySelector({selector!r}))")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def change(self, name: str, argument: str) -> None:
        if name == "size":
            width, height = map(int, argument.split("x"))
            self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                      mobile=False)
        elif name == "dark":
            self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
        elif name == "no-scripts":
            self.call("Emulation.setScriptExecutionDisabled", value=True)
        else:
            sys.exit(f"no such step: {name}")


def take_steps(browser: Browser, address: str, steps: list[str]) -> None:
    browser.load(address)
    for name, _, argument in (step.partition(":") for step in steps):
        if name in ("type", "key"):
            for key in argument if name == "type" else [argument]:
                browser.press(key)
        elif name == "click":
            browser.click(argument)
        elif name == "print":
            value = browser.evaluate(argument)
            print(value if isinstance(value, str) else json.dumps(value))
        elif name == "picture":
            pathlib.Path(argument).write_bytes(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
        else:
            browser.change(name, argument)
            browser.load(address)
    for event in browser.events:
        if event.get("method") == "Runtime.exceptionThrown":
            sys.exit(f"the page's script threw: {event}")
        if event.get("method") == "Network.requestWillBeSent" and \
                not event["params"]["request"]["url"].startswith((address, "data:")):
            sys.exit(f"the page fetched {event['params']['request']['url']}")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            take_steps(browser, pathlib.Path(sys.argv[1]).resolve().as_uri(), sys.argv[2:])
        finally:
            assert browser.process.stdin
            browser.process.stdin.close()
            browser.process.wait()


if __name__ == "__main__":
    main()
