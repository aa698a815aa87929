// dist's package puts a Node wrapper on PATH for each executable. Cursor starts the hook from PATH
// at every tool call, so this points npm's links at the native executables instead.

const { realpathSync, renameSync, symlinkSync } = require("node:fs");
const { dirname, join, relative } = require("node:path");
const binary = require("./binary");

// These are where npm puts the links of a global install, and of a project's.
const LINK_FOLDERS = ["../../../bin", "../.bin"];

function relink(link, wrapper, executable) {
  try {
    if (realpathSync(link) !== wrapper) return;
    const fresh = `${link}.${process.pid}`;
    symlinkSync(relative(dirname(link), executable), fresh);
    renameSync(fresh, link);
  } catch {
    // There is no link here, or it is not this user's to change. The wrapper still works.
  }
}

async function install(isQuiet) {
  const native = binary.getPackage();
  await native.install(isQuiet);
  for (const [name, file] of Object.entries(native.binaries)) {
    const wrapper = join(__dirname, `run-${name}.js`);
    for (const folder of LINK_FOLDERS) {
      relink(join(__dirname, folder, name), wrapper, join(native.installDirectory, file));
    }
  }
}

// Where npm runs no install scripts, the first command does their work.
async function run(name) {
  await install(true);
  binary.run(name);
}

module.exports = { install, run };
