/* Running out of memory ends the program with a message and STATUS_OUT_OF_MEMORY, and leaves no
 * partial file, whichever library or thread asked for the memory. */
#pragma once

/* For main(). */
void memory_watch(void);
