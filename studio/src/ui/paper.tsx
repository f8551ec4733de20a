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
    const clean = DOMPurify.sanitize(html, { WHOLE_DOCUMENT: true, RETURN_DOM: true, ADD_TAGS: ["use"] }) as Element;
    const own = Object.assign(page.createElement("style"), { textContent: style });
    page.head.replaceChildren(...clean.querySelectorAll("head > style"), own);
    page.body.replaceChildren(...(clean.querySelector("body")?.childNodes ?? []));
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
