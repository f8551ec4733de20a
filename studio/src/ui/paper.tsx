/** Shows a page that ruleproof has written, such as the book. No script can run in it, and it keeps its scroll. */

import DOMPurify from "dompurify";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  title: string;
  html: string;
  /** More style, for the page's look inside the studio. */
  style: string;
  onShown?(page: Document): void;
}

export function Paper({ title, html, style, onShown }: Props) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [loads, setLoads] = useState(0);
  useEffect(() => {
    const page = frame.current?.contentDocument;
    if (!page?.body || !loads) return;
    const written = new DOMParser().parseFromString(html, "text/html");
    const styles = [...written.querySelectorAll("head > style")].map(({ textContent }) => textContent);
    const sheet = page.querySelector("head > style") ?? page.head.appendChild(page.createElement("style"));
    const textContent = [...styles, style].join("\n");
    if (sheet.textContent !== textContent) sheet.textContent = textContent;
    renew(page.body, written.body);
    page.onclick = (event) => {
      const link = (event.target as Element).closest("a");
      if (!link) return;
      event.preventDefault();
      page.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
    };
    onShown?.(page);
  }, [html, style, loads]);
  return (
    <iframe
      ref={frame}
      class="paper"
      title={title}
      sandbox="allow-same-origin"
      srcdoc='<!doctype html><html lang="en">'
      onLoad={() => setLoads((count) => count + 1)}
    />
  );
}

/** What each block on a page was made from. */
const origins = new WeakMap<Node, Node>();
/** Nothing in it runs or loads. */
const inert = document.implementation.createHTMLDocument();

/** Only the blocks that have changed are cleaned and laid out again. In a book with pictures, that saves much time. */
function renew(shown: Element, written: Element): void {
  const old = [...shown.childNodes];
  const blocks = [...written.childNodes].map((block) => {
    const isMain = block.nodeName === "MAIN";
    const at = old.findIndex((each) => (isMain ? each.nodeName === "MAIN" : origins.get(each)?.isEqualNode(block)));
    const own = at < 0 ? made(block, isMain) : (old.splice(at, 1)[0] as ChildNode);
    if (isMain) renew(own as Element, block as Element);
    return own;
  });
  for (const each of old) each.remove();
  let next = shown.firstChild;
  for (const block of blocks) {
    if (block === next) next = block.nextSibling;
    else shown.insertBefore(block, next);
  }
}

function made(block: ChildNode, isMain: boolean): ChildNode {
  if (isMain) return document.createElement("main");
  const options = { RETURN_DOM_FRAGMENT: true as const, ADD_TAGS: ["use"] };
  const clean = block instanceof Element ? DOMPurify.sanitize(block, options)?.firstChild : null;
  const own = clean ?? document.createTextNode(block instanceof Text ? block.data : "");
  // A copy, since the block itself would keep its whole page in memory.
  origins.set(own, inert.importNode(block, true));
  return own;
}
