import "./live.js";
import "./preferences.js";
import "./keys.js";
import "./sending.js";
import "./signing_in.js";
import "./figures.js";
import "./reviewing.js";
