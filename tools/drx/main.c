#include "subcommands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"compile", compile_main, "compile HLSL or GLSL to SPIR-V or DXIL"},
    {"devices", devices_main, "list the Vulkan devices and the HLSL compiler"},
    {"graph", graph_main, "show a work graph's nodes, edges and memory"},
    {"layout", layout_main, "show struct layouts, and definitions in twelve languages"},
    {"ops", ops_main, "list the DirectML operators, or describe one"},
    {"run", run_main, "run a compute shader, a work graph or a job file"},
    {"tune", tune_main, "measure a GPU, so that operators choose its quickest kernels"},
};

static void print_help(FILE *stream)
{
    fputs("Usage: drx COMMAND [options]\n\n"
          "Runs DirectX compute on any Vulkan 1.3 device.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-11s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nOptions:\n"
          "  --version   show the version\n"
          "  -h, --help  show this text; after a command, show that command's\n\n"
          "Example:\n"
          "  drx run examples/jobs/cumulative_sum.json\n",
          stream);
}

static int choose_subcommand(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("drx %s\n", drx_version());
        return EXIT_DONE;
    }

    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(name, subcommands[i].name) == 0)
            return subcommands[i].main(argc - 1, argv + 1);
        suggestion_offer(&suggestion, subcommands[i].name);
    }
    report(NULL, "unknown command '%s'%s", name,
           suggestion.best ? suggestion_text(&suggestion) : "; 'drx --help' lists them");
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    log_start();
    int status = choose_subcommand(argc, argv);
    pool_release();

    if (log_validation_messages()) {
        report(NULL, "Vulkan validation gave %u message(s)", log_validation_messages());
        status = EXIT_FAILED;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report(NULL, "cannot write to standard output");
        status = EXIT_FAILED;
    }
    return status;
}
