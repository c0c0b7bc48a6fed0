// CommonJS, so that NODE_PATH can name the folder that `lint` installs into.
const js = require("@eslint/js");

module.exports = [js.configs.recommended];
