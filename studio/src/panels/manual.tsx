/** The manual, with a search. */

import DOMPurify from "dompurify";
import { Search } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { manualPage } from "../address";
import type { ManualPage } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { Select } from "../ui/controls";
import { Waiting } from "../ui/states";

const MOST_HITS = 40;
const [LETTERS_BEFORE, LETTERS_AFTER] = [60, 140];

export function ManualPanel() {
  const pages = useCall("ReadManual", {}).result;
  const [query, setQuery] = useState("");
  const [name, anchor] = manualPage.value.split("#");
  const page = pages?.find((each) => each.name === name) ?? pages?.[0];
  const open = (target: string) => {
    manualPage.value = target;
    setQuery("");
  };
  if (!pages || !page) return <Waiting>Opening the manual…</Waiting>;
  return (
    <>
      <div class="toolbar">
        <Select label="Page" value={page.name} options={pages.map((each) => [each.name, each.title])} onChange={open} />
        <span class="gap" />
        <label class="search">
          <Search />
          <input
            type="search"
            aria-label="Search the manual"
            placeholder="Search"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        </label>
      </div>
      {query.trim().length > 1 ? (
        <Hits pages={pages} query={query.trim().toLowerCase()} open={open} />
      ) : (
        <Page page={page} anchor={anchor} pages={pages} open={open} />
      )}
    </>
  );
}

interface Shared {
  pages: readonly ManualPage[];
  open(target: string): void;
}

function Page({ page, anchor, pages, open }: Shared & { page: ManualPage; anchor?: string }) {
  const home = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const content = DOMPurify.sanitize(page.html, { RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment();
    for (const link of content.querySelectorAll("a")) {
      const [, name = page.name, heading = ""] = /^(?:([\w-]+)\.md)?(#.*)?$/.exec(link.getAttribute("href") ?? "") ?? [
        null,
        "",
      ];
      if (!pages.some((each) => each.name === name)) link.replaceWith(...link.childNodes);
      link.onclick = (event) => {
        event.preventDefault();
        open(name + heading);
      };
    }
    home.current?.replaceChildren(content);
    const heading = [...(home.current?.querySelectorAll<HTMLElement>("[data-anchor]") ?? [])].find(
      (each) => each.dataset.anchor === anchor,
    );
    home.current?.scrollTo({ top: heading ? heading.offsetTop - 12 : 0 });
  }, [page, anchor, pages]);
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
  return <article class="scroll manual" ref={home} tabIndex={0} />;
}

function Hits({ pages, query, open }: Shared & { query: string }) {
  const sections = useMemo(() => pages.flatMap(sectionsOf), [pages]);
  const hits = sections
    .map((section) => ({
      ...section,
      at: section.text.toLowerCase().indexOf(query),
      isInHeading: section.heading.toLowerCase().includes(query),
    }))
    .filter(({ at, isInHeading }) => at >= 0 || isInHeading)
    .sort((a, b) => Number(b.isInHeading) - Number(a.isInHeading));
  return (
    <div class="scroll hits">
      {!hits.length && <p class="muted">The manual does not have these words.</p>}
      {hits.slice(0, MOST_HITS).map(({ target, title, heading, text, at }) => (
        <button type="button" key={target} onClick={() => open(target)}>
          <strong>{heading === title ? title : `${title} › ${heading}`}</strong>
          <span class="muted">
            {at > LETTERS_BEFORE && "…"}
            {at >= 0 && text.slice(Math.max(at - LETTERS_BEFORE, 0), at)}
            {at >= 0 && <mark>{text.slice(at, at + query.length)}</mark>}
            {text.slice(at < 0 ? 0 : at + query.length, at + LETTERS_AFTER)}…
          </span>
        </button>
      ))}
    </div>
  );
}

function sectionsOf({ name, title, html }: ManualPage) {
  const sections: { target: string; title: string; heading: string; text: string }[] = [];
  for (const block of new DOMParser().parseFromString(html, "text/html").body.children) {
    const [anchor, last] = [block.getAttribute("data-anchor"), sections.at(-1)];
    if (anchor !== null) sections.push({ target: `${name}#${anchor}`, title, heading: block.textContent, text: "" });
    else if (last) last.text += `${block.textContent.replace(/\s+/g, " ")} `;
  }
  return sections;
}
