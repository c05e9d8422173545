#!/usr/bin/env node
// Becomes dist/hive.js. Compiling is most of a command's time, so it runs the bundle with the code that the build had
// V8 compile. Another version of V8 refuses that code, and compiles the bundle itself.

// To import these would also load all that they export lazily.
const [fs, vm, modules] = ['node:fs', 'node:vm', 'node:module'].map((name) => process.getBuiltinModule(name));

const filename = `${import.meta.dirname}/cli.js`;
/** The package may have been built on another kind of machine, whose code is not safe to use. */
export const compiled = `${import.meta.dirname}/cli.${process.platform}-${process.arch}.compiled`;
const cachedData = fs.existsSync(compiled) ? fs.readFileSync(compiled) : undefined;

/** The build runs several commands, and then asks the script for its code. */
export const script = new vm.Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
export const run = () => script.runInThisContext()(modules.createRequire(filename), import.meta.url);

run();
