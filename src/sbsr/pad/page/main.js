// Starts the page. Views run in this order: the list must be busy, and the preview closed, before the results
// take up a new place's scroll position and focus.

import { startBoard } from "./board.js";
import { startDesk } from "./desk.js";
import { startFiles } from "./files.js";
import { startFilters } from "./filters.js";
import { startKeys } from "./keys.js";
import { startPictures } from "./pictures.js";
import { startPreview } from "./preview.js";
import { startResults } from "./results.js";
import { startSearch } from "./search.js";
import { startStatus } from "./status.js";
import { startStorage } from "./storage.js";

startStorage();
startSearch();
startDesk();
startBoard();
startFilters();
startPreview();
startResults();
startPictures();
startFiles();
startKeys();
startStatus();
