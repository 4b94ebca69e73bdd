/* The subcommands. A new one is a file that defines its main, and a row in main.c. */
#ifndef CLI_SUBCOMMANDS_H
#define CLI_SUBCOMMANDS_H

#include "common/options.h"

/* argv[0] is the subcommand's name. Each gives the exit status. */
int compile_main(int argc, char **argv);
int devices_main(int argc, char **argv);
int graph_main(int argc, char **argv);
int layout_main(int argc, char **argv);
int ops_main(int argc, char **argv);
int run_main(int argc, char **argv);
int tune_main(int argc, char **argv);

/* The two parts of `drx devices`, which `drx run` shows on request. */
bool devices_print(void);
void devices_print_dxc(void);

#endif
