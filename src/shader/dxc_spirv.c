#include "shader/dxc_spirv.h"

#include "base/error.h"
#include "shader/half_texels.h"
#include "shader/matrix_operators.h"
#include "shader/spirv_optimizer.h"
#include "shader/syntax_tree.h"

#include <string.h>

/* `added` is one more argument, or NULL. */
static drx_status run_without_gis(const drx_dxc_runner *runner, const drx_request *request,
                                  const char *added, drx_result *result)
{
    drx_request changed = *request;
    changed.arguments = (drx_string_list){0};
    bool ok = !added || DRX_PUSH(changed.arguments, added);
    for (size_t i = 0; ok && i < request->arguments.count; i++)
        if (!drx_is_flag(request->arguments.items[i], "Gis"))
            ok = DRX_PUSH(changed.arguments, request->arguments.items[i]);
    drx_status status = ok ? runner->run(runner->user, &changed, result) : drx_fail_memory();
    drx_free((void *)changed.arguments.items);
    return status == DRX_OK ? drx_result_status(result) : status;
}

static bool is_optimized(const drx_request *request)
{
    return request->options.optimization != DRX_OPTIMIZATION_NONE &&
           !drx_request_has_argument(request, "Od") && !drx_request_has_argument(request, "O0");
}

/* DXC before 1.9.2602 refuses -Gis with -spirv, and later ones apply it to 32 bits only. Its
 * optimiser would simplify arithmetic before we could forbid that, so -fcgl keeps it out. */
static drx_status generate(const drx_dxc_runner *runner, const drx_request *request,
                           drx_result *result)
{
    bool strict = drx_request_has_argument(request, "Gis"), inlined = false;
    if (strict || request->options.bool_members) {
        DRX_TRY(run_without_gis(runner, request, "-fcgl", result));
        DRX_TRY(drx_spv_inline_bool_arguments(&result->code, &inlined, &result->messages));
        if (strict || inlined)
            return drx_spv_finish(&result->code, strict, is_optimized(request), &result->messages);
        drx_text_free(&result->code);
        drx_text_free(&result->messages);
    }
    DRX_TRY(runner->run(runner->user, request, result));
    DRX_TRY(drx_result_status(result));
    return drx_spv_inline_barriers(&result->code, &result->messages);
}

static drx_status preprocess(const drx_dxc_runner *runner, const drx_request *request,
                             drx_result *text)
{
    drx_request step = *request;
    step.options.flags |= DRX_SHADER_PREPROCESS;
    return run_without_gis(runner, &step, NULL, text);
}

/* The source preprocessed, with 32-bit texels in place of halves; empty if it has none. */
static drx_status rewrite_texels(const drx_dxc_runner *runner, const drx_request *request,
                                 drx_text *source)
{
    drx_result text = {0};
    drx_status status = preprocess(runner, request, &text);
    if (status == DRX_OK)
        drx_widen_half_texels(drx_text_string(&text.code), source);
    drx_result_free(&text);
    return status == DRX_OK ? drx_text_status(source) : status;
}

/* The source preprocessed, with calls in place of the operators; empty if it has none. */
static drx_status rewrite_operators(const drx_dxc_runner *runner, const drx_request *request,
                                    drx_text *source)
{
    drx_result text = {0}, tree = {0};
    drx_status status = preprocess(runner, request, &text);

    drx_request step = *request;
    step.defines.count = 0;
    step.source = (drx_text){0};
    drx_blank_line_directives(drx_text_string(&text.code), &step.source);
    if (status == DRX_OK)
        status = drx_text_status(&step.source);
    if (status == DRX_OK)
        status = run_without_gis(runner, &step, "-ast-dump", &tree);
    if (status == DRX_OK)
        status =
            drx_rewrite_matrix_operators(drx_text_string(&text.code), drx_text_string(&step.source),
                                         drx_text_string(&tree.code), source);
    drx_text_free(&step.source);
    drx_result_free(&text);
    drx_result_free(&tree);
    return status;
}

/* Errors of DXC's that another source avoids, in the order in which DXC finds them. */
static const struct {
    const char *error;
    drx_status (*run)(const drx_dxc_runner *runner, const drx_request *request, drx_text *source);
} rewrites[] = {
    {"over matrix type unimplemented", rewrite_operators},
    {"16-bit texture types not yet supported", rewrite_texels},
};

drx_status drx_dxc_compile(const drx_dxc_runner *runner, const drx_request *request,
                           drx_result *result)
{
    if (request->options.target != DRX_TARGET_SPIRV)
        return runner->run(runner->user, request, result);
    if (drx_request_gives_text(request))
        return run_without_gis(runner, request, NULL, result);
    drx_status status = generate(runner, request, result);

    /* The result keeps the includes of the first try; a new source has none. */
    drx_request again = *request;
    drx_text sources[DRX_COUNT(rewrites)] = {0};
    for (size_t i = 0; i < DRX_COUNT(rewrites) && status == DRX_COMPILE_ERROR; i++) {
        if (!strstr(drx_text_string(&result->messages), rewrites[i].error))
            continue;
        status = rewrites[i].run(runner, &again, &sources[i]);
        if (status == DRX_OK && sources[i].size) {
            again.defines.count = 0;
            again.source = sources[i];
            drx_text_free(&result->code);
            drx_text_free(&result->messages);
            status = generate(runner, &again, result);
        } else if (status == DRX_OK) {
            status = DRX_COMPILE_ERROR;
        }
    }
    for (size_t i = 0; i < DRX_COUNT(rewrites); i++)
        drx_text_free(&sources[i]);
    return status;
}
