#include "report/format/page.h"

#include "report/format/escape.h"

static const char head[] =
	"<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
	"<meta name=viewport content='width=device-width,initial-scale=1'>\n"
	"<meta http-equiv=Content-Security-Policy "
	"content=\"default-src 'none';img-src data:;style-src 'unsafe-inline';script-src 'unsafe-inline'\">\n"
	"<link rel=icon href='data:,'>\n";

static const char style[] =
	":root{color-scheme:light dark;--back:#fff;--ink:#1d2126;--dim:#5a636e;--line:#d5dae0;--panel:#f5f6f8;\n"
	"--link:#0b57b8;--bad:#b3261e;--place:#196c37;--mark:#fff1c7}\n"
	"@media(prefers-color-scheme:dark){:root{--back:#15181c;--ink:#e3e6ea;--dim:#9ba4af;--line:#363c44;\n"
	"--panel:#1e2227;--link:#8ab8ff;--bad:#ff8a80;--place:#7fd69b;--mark:#40371b}}\n"
	"*{box-sizing:border-box}[hidden]{display:none!important}\n"
	"body{margin:0 auto;max-width:76rem;padding:1rem;background:var(--back);color:var(--ink);\n"
	"font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}\n"
	"h1{font-size:1.35rem;line-height:1.3;margin:.3rem 0}h2{font-size:1.05rem;margin:1.5rem 0 .5rem}\n"
	"a{color:var(--link)}p{margin:.3rem 0}small,.dim{color:var(--dim)}.bad{color:var(--bad)}\n"
	":focus-visible{outline:2px solid var(--link);outline-offset:2px}\n"
	"nav{display:flex;flex-wrap:wrap;gap:.4rem 1rem;align-items:center;margin:.8rem 0}\n"
	"input,button{font:inherit;color:inherit;background:var(--panel);border:1px solid var(--line);\n"
	"border-radius:4px;padding:.3rem .6rem}input{flex:1 1 14rem}\n"
	"details{border-top:1px solid var(--line);padding:.35rem 0}summary{cursor:pointer}\n"
	"details>p{margin-left:1rem}summary>b{margin-right:.4rem}:target>summary{background:var(--mark)}\n"
	"pre,ol,code{font:13px/1.5 ui-monospace,monospace}\n"
	"pre{background:var(--panel);padding:.5rem;margin:.4rem 0;overflow-x:auto;border-radius:4px}\n"
	"ol{margin:.3rem 0;padding-left:4em}li::marker{color:var(--dim)}\n"
	"li i{font-style:normal;color:var(--place)}li "
	"small{font-size:inherit}li.note{list-style:none;color:var(--dim)}\n"
	"li p{margin:0 0 0 1em}mark,li.origin{background:var(--mark);color:inherit}pre mark{display:block}\n"
	"svg{max-width:100%;height:auto;font:13px system-ui,sans-serif}svg text{fill:var(--ink)}\n"
	"svg rect{fill:var(--panel);stroke:var(--line)}svg path{fill:none;stroke:var(--dim);stroke-width:1.5}\n"
	"svg path.bad{stroke:var(--bad)}svg text.dim{fill:var(--dim)}\n"
	"@media(max-width:40rem){h1{font-size:1.1rem}ol{padding-left:2.8em}li i{display:block}}\n";

/* No text from a core ever goes into it. */
static const char script[] =
	"const all=[...document.querySelectorAll('details')],box=document.querySelector('input');\n"
	"const usual=all.map(item=>item.open),texts=[];\n"
	"document.getElementById('tools').hidden=false;\n"
	"box.oninput=()=>{\n"
	"const words=box.value.toLowerCase().split(' ').filter(Boolean);\n"
	"const found=all.filter((item,i)=>{\n"
	"texts[i]||=item.textContent.toLowerCase();\n"
	"item.hidden=!words.every(word=>texts[i].includes(word));\n"
	"return !item.hidden});\n"
	"all.forEach((item,i)=>item.open=words.length&&found.length<=20?!item.hidden:usual[i]);\n"
	"document.querySelector('output').value=words.length?found.length+' of '+all.length:''};\n"
	"for(const button of document.querySelectorAll('button'))\n"
	"button.onclick=()=>all.forEach(item=>item.open=!item.hidden&&button.value=='open');\n"
	"const reveal=hash=>{\n"
	"const item=document.getElementById(hash.slice(1))?.closest('details');\n"
	"if(item){item.hidden=false;item.open=true}};\n"
	"let clicked='';\n"
	"onclick=event=>{const link=event.target.closest('a');if(link)reveal(clicked=link.getAttribute('href'))};\n"
	"onhashchange=()=>{if(location.hash!=clicked)reveal(location.hash);clicked=''};\n"
	"onkeydown=event=>{if(event.key=='/'&&event.target!=box){event.preventDefault();box.focus()}};\n"
	"reveal(location.hash);\n";

static void pass_as_text(void *out, const char *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		const char *entity = data[i] == '<'   ? "&lt;"
				     : data[i] == '&' ? "&amp;"
				     : data[i] == '"' ? "&quot;"
						      : NULL;
		if (entity)
			writer_text(out, entity);
		else
			writer_char(out, data[i]);
	}
}

void page_text(struct page *page, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	page_markup(page, before);
	escape_text(&page->text, budget_text(page->arena, page->allowance, text));
	writer_flush(&page->text);
	page_markup(page, after);
}

void page_begin(struct page *page, struct writer *out, const struct allowance *allowance, const char *title)
{
	page->out = out;
	page->allowance = allowance;
	writer_start_sink(&page->text, pass_as_text, out);
	page_markup(page, head);
	page_text(page, "<title>", title, "</title>\n<style>\n");
	page_markup(page, style);
	page_text(page, "</style>\n<main><h1>", title, "</h1>\n");
}

void page_tools(struct page *page)
{
	page_markup(page, "<nav id=tools hidden><input type=search aria-label=Search placeholder='Search (press /)'>"
			  "<output aria-live=polite></output><button value=open>Open all</button><button "
			  "value=close>Close all</button></nav>\n");
}

void page_end(struct page *page)
{
	if (page->allowance->first_frames != SIZE_MAX)
		page_markup(page, "<p class=dim>Long stacks, lists and names are cut to keep this page small. The JSON "
				  "has all.\n");
	page_markup(page, "</main><script>\n");
	page_markup(page, script);
	page_markup(page, "</script></html>\n");
}
