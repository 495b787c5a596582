#include <stdlib.h>
#include <string.h>

static char *copy(const char *name) { return strcpy(malloc(strlen(name)), name); }

int main(void) { return copy("a queue of jobs")[0] == 0; }
