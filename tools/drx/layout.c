/* `drx layout` hands over to a program of its own, so that the other commands need no libclang. */
#include "common/os.h"
#include "subcommands.h"

int layout_main(int argc, char **argv)
{
    (void)argc;
    const char *program = path_join(program_folder(), INSTALLED_BUNDLE "/drx-layout");
    if (!path_exists(program)) /* a build tree's folders have fixed names */
        program = path_join(program_folder(), "../lib/directrix/drx-layout");
    if (path_exists(program))
        program_replace(program, argv);
    else
        report("drx layout", "this copy of Directrix has no libclang, and so no lib/directrix/"
                             "drx-layout. Use the full archive, or build with a conda client on "
                             "PATH or with libclang 22 installed; see docs/building.md");
    return EXIT_FAILED;
}
