#!/usr/bin/python3
"""sentry_sink.py SENTRY-CLI ARGUMENT...: has `sentry-cli send-event` send to a server on the loopback interface,
and prints the event as it arrived."""
import http.server
import os
import subprocess
import sys
import threading


class Sink(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        envelope = self.rfile.read(int(self.headers["Content-Length"]))
        print(envelope.splitlines()[2].decode(), flush=True)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


server = http.server.HTTPServer(("127.0.0.1", 0), Sink)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"127.0.0.1:{server.server_port}"
environment = {"HOME": os.getcwd(), "SENTRY_DISABLE_UPDATE_CHECK": "true", "SENTRY_URL": f"http://{url}",
               "SENTRY_DSN": f"http://key@{url}/1"}
sys.exit(subprocess.run([sys.argv[1], "send-event", *sys.argv[2:]], env=environment, stdout=sys.stderr).returncode)
