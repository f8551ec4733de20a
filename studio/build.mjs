// Bundles the page into the folder from which the server sends it.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const target = process.argv[2] ?? "../verifier/studio/page";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "studio" },
    { in: "src/styles/all.css", out: "studio" },
  ],
  outdir: target,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  loader: { ".woff2": "dataurl" },
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

// The licences of the libraries and fonts ask to travel with every copy.
const folders = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = [...new Set(folders)].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `==== ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, name), "utf8")}\n`),
);
writeFileSync(join(target, "LICENCES.txt"), licences.join("\n"));

// The server takes this file as the sign that the page is whole, so it comes last.
copyFileSync("src/index.html", join(target, "index.html"));
