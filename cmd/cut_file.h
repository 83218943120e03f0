/* Binaries are mapped, so one that is cut short during the run raises SIGBUS. */
#pragma once

/* From now on that ends the program with a complaint that names the file, and EXIT_NO_REPORT. */
void cut_file_watch(void);
