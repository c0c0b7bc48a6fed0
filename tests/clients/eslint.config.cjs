// CommonJS, so that NODE_PATH can name the folder that `lint` installs into.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [js.configs.recommended, { languageOptions: { globals: globals.nodeBuiltin } }];
