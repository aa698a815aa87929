// Bundles src/ into dist/, or into the folder that is given.
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const FONT = "node_modules/@fontsource-variable/inter";
const outdir = process.argv[2] ?? "dist";

/** Each file of src/on-demand is a bundle of its own, which a page fetches when it needs it. */
const onDemand = {
  name: "on-demand",
  setup(bundler) {
    bundler.onResolve({ filter: /on-demand\// }, ({ kind, path }) =>
      kind === "dynamic-import" ? { path: `/${basename(path)}.js`, external: true } : undefined,
    );
  },
};

const { metafile } = await build({
  entryPoints: ["src/on-demand/*.ts", { in: "src/main.tsx", out: "app" }],
  entryNames: "[name]",
  plugins: [onDemand],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox128", "safari17.5"],
  external: ["/inter.woff2"],
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});
cpSync("static", outdir, { recursive: true });
copyFileSync(`${FONT}/files/inter-latin-wght-normal.woff2`, `${outdir}/inter.woff2`);

const packageOf = (file) => file.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [];
const packages = new Set([FONT, ...Object.keys(metafile.inputs).flatMap(packageOf)]);
const notices = [...packages].sort().map((folder) => {
  const license = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(`${folder}/${license}`, "utf8").replaceAll("\r\n", "\n").trim();
  return `${folder.replace("node_modules/", "")}\n\n${text}\n`;
});
writeFileSync(`${outdir}/licenses.txt`, notices.join("\n\n"));
