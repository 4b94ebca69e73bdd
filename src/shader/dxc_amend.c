/* The warnings that are looked for here are custom diagnostics, which no flag of DXC's hides. */
#include "shader/dxc_amend.h"

#include "base/error.h"
#include "shader/narrowing.h"
#include "shader/passes/derivatives.h"
#include "shader/reconvergence.h"
#include "shader/root_signature.h"
#include "shader/spirv_build.h"
#include "shader/wave_size.h"

#include <string.h>

#define ROW_MAJOR_RAW_BUFFERS "-fspv-use-legacy-buffer-matrix-order"
#define WAVE_SIZE_DROPPED "warning: Wave size is not supported by Vulkan SPIR-V"
#define INSTRUCTION_DROPPED "warning: SPIR-V legalization: Removing "

/* A request that borrows all but its defines and arguments from the user's. */
typedef struct job {
    drx_compile_fn *compile;
    void *user;
    drx_request request;
} job;

static bool copy_list(drx_string_list *to, const drx_string_list *from)
{
    *to = (drx_string_list){0};
    bool ok = true;
    for (size_t i = 0; ok && i < from->count; i++)
        ok = DRX_PUSH(*to, from->items[i]);
    return ok;
}

/* Ours go first, where a flag of the user's that lacks its value cannot swallow them. */
static drx_status add_argument(job *self, const char *argument)
{
    drx_string_list *list = &self->request.arguments;
    if (!DRX_RESERVE(*list, 1))
        return drx_fail_memory();
    memmove((void *)(list->items + 1), (void *)list->items, list->count++ * sizeof *list->items);
    list->items[0] = argument;
    return DRX_OK;
}

static void remove_first_argument(job *self)
{
    drx_string_list *list = &self->request.arguments;
    memmove((void *)list->items, (void *)(list->items + 1), --list->count * sizeof *list->items);
}

static bool has_flag(const drx_request *request, const char *name)
{
    for (size_t i = 0; i < request->arguments.count; i++)
        if (drx_is_flag(request->arguments.items[i], name))
            return true;
    return false;
}

static drx_status run(const job *self, drx_result *result)
{
    drx_status status = self->compile(self->user, &self->request, result);
    DRX_TRY(drx_result_status(result));
    return status;
}

/* Gives the code alone of a compile with one more argument. */
static drx_status run_with(job *self, const char *argument, drx_text *code)
{
    drx_result result = {0};
    DRX_TRY(add_argument(self, argument));
    drx_status status = run(self, &result);
    remove_first_argument(self);
    if (status == DRX_COMPILE_ERROR)
        status = drx_fail(DRX_INTERNAL_ERROR, "%s: it compiles, but not with %s: %s",
                          self->request.name, argument, drx_text_string(&result.messages));
    *code = result.code;
    result.code = (drx_text){0};
    drx_result_free(&result);
    return status;
}

static const char *find_message(const drx_result *result, const char *text)
{
    return strstr(drx_text_string(&result->messages), text);
}

/* The optimiser replaces a derivative outside a pixel shader with a junk constant. */
static drx_status recover_derivatives(job *self, drx_result *result)
{
    if (self->request.options.stage == DRX_STAGE_COMPUTE &&
        (find_message(result, INSTRUCTION_DROPPED "DPd") ||
         find_message(result, INSTRUCTION_DROPPED "Fwidth"))) {
        for (const char *const *define = drx_derivative_stand_ins; *define; define++)
            if (!DRX_PUSH(self->request.defines, *define))
                return drx_fail_memory();
        drx_result_free(result);
        DRX_TRY(run(self, result));
    }
    const char *dropped = find_message(result, INSTRUCTION_DROPPED);
    if (!dropped)
        return DRX_OK;
    char name[64] = "";
    dropped += strlen(INSTRUCTION_DROPPED);
    memcpy(name, dropped, DRX_MIN(strcspn(dropped, " \n"), sizeof name - 1));
    drx_text_printf(&result->messages,
                    "%s: error: DXC drops Op%s in this stage, so the result would be "
                    "wrong\n",
                    self->request.name, name);
    return DRX_COMPILE_ERROR;
}

/* Legalising alone joins no blocks, and the driver optimises what is left. */
static drx_status recover_divergence(job *self, drx_result *result)
{
    bool moved = false;
    DRX_TRY(drx_waves_may_have_moved(&result->code, &moved));
    if (!moved)
        return DRX_OK;
    if (!DRX_PUSH(self->request.arguments, "-O0")) /* last, to override the user's */
        return drx_fail_memory();
    drx_result_free(result);
    return run(self, result);
}

static char *line_start(char *text, char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

/* Removes each message that holds `text`, with its include stack, source lines and notes. */
static void remove_messages(drx_text *messages, const char *text)
{
    static const char stack[] = "In file included from ";
    static const char *const openings[] = {stack, "warning: ", "error: "};
    for (char *found; messages->data && (found = strstr(messages->data, text));) {
        char *all = messages->data, *start = line_start(all, found), *end = all + messages->size;
        while (start > all && strncmp(line_start(all, start - 1), stack, strlen(stack)) == 0)
            start = line_start(all, start - 1);
        char *rest = found + strcspn(found, "\n");
        for (size_t i = 0; i < DRX_COUNT(openings); i++) {
            char *next = strstr(rest, openings[i]);
            if (next && line_start(all, next) < end)
                end = line_start(all, next);
        }
        memmove(start, end, (size_t)(all + messages->size - end) + 1);
        messages->size -= (size_t)(end - start);
    }
}

/* The syntax tree has the attribute's values, with macros and constants worked out. */
static drx_status recover_wave_size(job *self, drx_result *result)
{
    if (!find_message(result, WAVE_SIZE_DROPPED))
        return DRX_OK;
    drx_request_remove_debug(&self->request);
    drx_text tree = {0};
    drx_status status = run_with(self, "-ast-dump", &tree);
    if (status == DRX_OK)
        status = drx_wave_sizes_note(drx_text_string(&tree), &result->code);
    drx_text_free(&tree);
    if (status == DRX_OK)
        remove_messages(&result->messages, WAVE_SIZE_DROPPED);
    return status;
}

/* Skips zero bytes in `bytes`, so that it finds ASCII in UTF-16 too. '#' is a digit. */
static bool holds(const drx_text *bytes, const char *word)
{
    for (size_t start = 0; start < bytes->size; start++) {
        const char *letter = word;
        for (size_t at = start; *letter && at < bytes->size; at++) {
            char byte = bytes->data[at];
            if (*letter == '#' ? byte >= '0' && byte <= '9' : byte == *letter)
                letter++;
            else if (byte || letter == word)
                break;
        }
        if (!*letter)
            return true;
    }
    return false;
}

static drx_status sources_hold(const drx_request *request, const drx_result *result,
                               const char *word, bool *found)
{
    *found = holds(&request->source, word);
    for (size_t i = 0; i < request->defines.count; i++)
        *found |= strstr(request->defines.items[i], word) != NULL;
    for (size_t i = 0; !*found && i < result->includes.count; i++) {
        if (!*result->includes.items[i].file)
            continue;
        drx_text contents = {0};
        drx_status status = drx_request_read(request, result->includes.items[i].file, &contents);
        *found = holds(&contents, word);
        drx_text_free(&contents);
        if (status != DRX_OK && status != DRX_NOT_FOUND)
            return status;
    }
    return DRX_OK;
}

/* Debug information quotes the arguments, so only the functions are compared. */
static drx_status compare_functions(const drx_text *a, const drx_text *b, bool *differ)
{
    drx_spv modules[2] = {0};
    drx_status status = drx_spv_read(&modules[0], a->data, a->size);
    if (status == DRX_OK)
        status = drx_spv_read(&modules[1], b->data, b->size);
    const drx_spv_op *x = drx_spv_globals_end(&modules[0]), *y = drx_spv_globals_end(&modules[1]);
    while (x && y && x->opcode == y->opcode && x->count == y->count &&
           memcmp(x->words + 1, y->words + 1, (x->count - 1) * sizeof *x->words) == 0) {
        x = x->next;
        y = y->next;
    }
    *differ = x || y;
    drx_spv_free(&modules[0]);
    drx_spv_free(&modules[1]);
    return status;
}

/* Whether the shader keeps matrices in raw buffers: then the other order changes its code. */
static drx_status has_raw_matrices(job *self, bool by_rows, const drx_text *code, bool *found)
{
    drx_text other = {0};
    if (by_rows)
        remove_first_argument(self);
    drx_status status = run_with(self, by_rows ? "-Zpr" : ROW_MAJOR_RAW_BUFFERS, &other);
    if (status == DRX_OK)
        status = compare_functions(code, &other, found);
    drx_text_free(&other);
    return status == DRX_OK && by_rows ? add_argument(self, ROW_MAJOR_RAW_BUFFERS) : status;
}

/* SPIR-V has one order for all matrices in raw buffers. DXIL follows a member's declaration, and
 * reads Load<floatRxC>() by rows even where it stores by columns. */
static drx_status check_raw_matrices(job *self, bool by_rows, drx_result *result)
{
    const char *keyword = by_rows ? "column_major" : "row_major";
    bool declared = false, bare = false, found = false;
    if (!holds(&result->code, "ByteAddressBuffer"))
        return DRX_OK;
    DRX_TRY(sources_hold(&self->request, result, keyword, &declared));
    if (!by_rows)
        DRX_TRY(sources_hold(&self->request, result, "#x#>(", &bare));
    if (declared || bare)
        DRX_TRY(has_raw_matrices(self, by_rows, &result->code, &found));
    if (found && declared)
        drx_text_printf(&result->messages,
                        "%s: warning: every matrix in a raw buffer is loaded and stored by %s, "
                        "even one declared %s; transpose such a matrix yourself\n",
                        self->request.name, by_rows ? "rows" : "columns", keyword);
    if (found && bare)
        drx_text_printf(&result->messages,
                        "%s: warning: Load<floatRxC>() reads a raw buffer by columns, as Store() "
                        "writes it, but DXC 1.8's DXIL reads by rows; put the matrix in a struct\n",
                        self->request.name);
    return DRX_OK;
}

/* DXC has no sign() of an unsigned integer. As a float a number keeps its sign, unless it has 64
 * bits: see narrowing.h. */
static drx_status run_with_unsigned_sign(job *self, drx_result *result)
{
    drx_status status = run(self, result);
    if (status != DRX_COMPILE_ERROR || !find_message(result, "error: sign intrinsic function"))
        return status;
    bool wide = false;
    DRX_TRY(sources_hold(&self->request, result, "int64_t", &wide));
    if (wide)
        return status;
    if (!DRX_PUSH(self->request.defines, "sign(x)=sign((x)*1.0f)"))
        return drx_fail_memory();
    drx_result_free(result);
    return run(self, result);
}

/* DXC refuses a raw buffer's other 64-bit atomics, but cuts these two to 32 bits. Renaming one to
 * a method that is refused shows whether the entry point reaches it. */
static drx_status refuse_cut_atomics(job *self, drx_result *result)
{
    static const struct {
        const char *name, *renaming;
    } methods[] = {{"InterlockedMin64", "InterlockedMin64=InterlockedAnd64"},
                   {"InterlockedMax64", "InterlockedMax64=InterlockedAnd64"}};
    if (!holds(&result->code, "RWByteAddressBuffer"))
        return DRX_OK;
    for (size_t i = 0; i < DRX_COUNT(methods); i++) {
        bool named = false;
        DRX_TRY(sources_hold(&self->request, result, methods[i].name, &named));
        if (!named)
            continue;
        if (!DRX_PUSH(self->request.defines, methods[i].renaming))
            return drx_fail_memory();
        drx_result trial = {0};
        drx_status status = run(self, &trial);
        self->request.defines.count--;
        bool reached = find_message(&trial, "'InterlockedAnd64' method unimplemented") != NULL;
        drx_result_free(&trial);
        if (reached)
            drx_text_printf(&result->messages,
                            "%s: error: DXC cuts %s on a raw buffer to 32 bits; use a "
                            "RWStructuredBuffer<uint64_t>\n",
                            self->request.name, methods[i].name);
        if (reached || status != DRX_COMPILE_ERROR)
            DRX_TRY(status);
    }
    return DRX_OK;
}

/* Only its static samplers matter. The syntax tree has its text, with macros worked out. */
static drx_status recover_root_signature(job *self, drx_result *result)
{
    bool found = false;
    if (self->request.options.stage != DRX_STAGE_COMPUTE || !holds(&result->code, "type.sampler"))
        return DRX_OK;
    DRX_TRY(sources_hold(&self->request, result, "ignature", &found));
    if (!found)
        return DRX_OK;
    drx_request_remove_debug(&self->request);
    drx_text tree = {0};
    drx_status status = run_with(self, "-ast-dump", &tree);
    if (status == DRX_OK)
        status =
            drx_root_signature_note(drx_text_string(&tree), self->request.entry, &result->code);
    drx_text_free(&tree);
    return status;
}

static drx_status check_narrowing(job *self, drx_result *result)
{
    bool possible = false;
    DRX_TRY(drx_narrowing_is_possible(&result->code, &possible));
    if (!possible)
        return DRX_OK;
    drx_request_remove_debug(&self->request);
    drx_text tree = {0};
    drx_status status = run_with(self, "-ast-dump", &tree);
    if (status == DRX_OK && drx_narrowing_is_in_tree(drx_text_string(&tree)))
        drx_text_printf(&result->messages,
                        "%s: warning: DXC cuts an integer to the width of the float that it is "
                        "converted to; take a 64-bit one through double, and a 32-bit one through "
                        "float on its way to half\n",
                        self->request.name);
    drx_text_free(&tree);
    return status;
}

static drx_status amend(job *self, drx_result *result)
{
    /* In DXIL, -Zpr applies to raw buffers too. */
    bool by_rows = has_flag(&self->request, "Zpr");
    if (by_rows)
        DRX_TRY(add_argument(self, ROW_MAJOR_RAW_BUFFERS));
    DRX_TRY(run_with_unsigned_sign(self, result));
    DRX_TRY(refuse_cut_atomics(self, result));
    DRX_TRY(recover_divergence(self, result));
    DRX_TRY(recover_derivatives(self, result));
    DRX_TRY(check_raw_matrices(self, by_rows, result));
    DRX_TRY(recover_root_signature(self, result));
    DRX_TRY(check_narrowing(self, result));
    return recover_wave_size(self, result);
}

drx_status drx_dxc_amend(drx_compile_fn *compile, void *user, const drx_request *request,
                         drx_result *result)
{
    if (request->options.target == DRX_TARGET_DXIL || drx_request_gives_text(request))
        return compile(user, request, result);
    job self = {compile, user, *request};
    bool copied = copy_list(&self.request.defines, &request->defines);
    copied &= copy_list(&self.request.arguments, &request->arguments);
    drx_status status = copied ? amend(&self, result) : drx_fail_memory();
    drx_free((void *)self.request.defines.items);
    drx_free((void *)self.request.arguments.items);
    return status;
}
