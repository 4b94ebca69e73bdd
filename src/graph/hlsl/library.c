/* The node library, and the way from a desc to one. docs/node-lowering.md has the method. */
#include "graph/library.h"

#include "base/error.h"
#include "graph/hlsl/compiles.h"
#include "graph/hlsl/front.h"
#include "shader/container.h"
#include "shader/outputs.h"

#include <stdatomic.h>

extern const char drx_hlsli_node_prelude[];

enum { FIRST_WITH_TEMPLATES = 2021 };

struct drx_node_library {
    atomic_uint references;
    drx_node_request how;
    drx_shader *preprocessed; /* for its includes */
    drx_shader *layouts;      /* the record types point into it */
    drx_text edited;          /* the prelude and the source, as all nodes share them */
    drx_hlsl_node *nodes;
    uint32_t node_count;
    drx_arena arena;
};

/* What lasts only while the library is made. */
typedef struct workshop {
    drx_front front;
    drx_shader *checked, *tree;
} workshop;

static drx_status status_of(const drx_front *front, const drx_text *text)
{
    return front->failed ? drx_fail_memory() : drx_text_status(text);
}

/* D3D's samples have "Broadcasting", which some releases of DXC refuse. Gives whether any changed.
 */
static bool lower_launch_modes(const drx_tokens *tokens)
{
    bool changed = false;
    for (const drx_token *token = tokens->list.items + 1; token->length; token++) {
        if (!drx_span_is_nocase(drx_token_span(token), "NodeLaunch") ||
            !drx_token_is(token + 1, "(") || *token[2].start != '"')
            continue;
        for (char *at = (char *)token[2].start; at < token[2].start + token[2].length; at++) {
            if (*at >= 'A' && *at <= 'Z') {
                *at = (char)(*at - 'A' + 'a');
                changed = true;
            }
        }
    }
    return changed;
}

static size_t count_tokens(const drx_tokens *tokens, const char *text)
{
    size_t count = 0;
    for (const drx_token *token = tokens->list.items + 1; token->length; token++)
        count += drx_span_is_nocase(drx_token_span(token), text);
    return count;
}

static bool has_unnamed_records(const drx_tokens *tokens)
{
    for (drx_token *token = tokens->list.items + 1; token->length; token++) {
        if (!drx_token_is(token, "GetThreadNodeOutputRecords") &&
            !drx_token_is(token, "GetGroupNodeOutputRecords"))
            continue;
        const drx_token *end = drx_token_partner(token + 1, ")", 1);
        if (end->length && (drx_token_is(end + 1, ".") || drx_token_is(end + 1, "[")))
            return true;
    }
    return false;
}

/* Declares a variable of each kind for the outputs between a node's attribute and its body. */
static void declare_records(drx_front *front, drx_token *attribute)
{
    const char *variables = "";
    drx_token *at = attribute;
    for (; at->length && !drx_token_is(at, "{") && !drx_token_is(at, ";"); at++) {
        if (!drx_token_is(at, "NodeOutput") && !drx_token_is(at, "NodeOutputArray"))
            continue;
        const char *type = "";
        for (const drx_token *part = at + 1, *end = drx_token_partner(at + 1, ">", 1); part <= end;
             part++) {
            bool joins = part->start == part[-1].start + part[-1].length;
            type = drx_front_print(front, "%s%s%.*s", type, joins ? "" : " ", part->length,
                                   part->start);
        }
        variables = drx_front_print(
            front, "%s{ ThreadNodeOutputRecords%s drx_a; GroupNodeOutputRecords%s drx_b; }",
            variables, type, type);
    }
    if (drx_token_is(at, "{"))
        at->after = variables;
}

/* DXC 1.8.2405 crashes on output records whose type no variable has, as in
 * `out.GetThreadNodeOutputRecords(1).Get()`. Only its check sees the variables. */
static drx_status check_with_variables(drx_node_library *library, workshop *shop, bool has_printf)
{
    drx_front *front = &shop->front;
    for (drx_token *token = front->tokens.list.items + 1; token->length; token++)
        if (drx_token_is(token, "\"node\""))
            declare_records(front, token);
    drx_text source = {0};
    drx_tokens_write(&front->tokens, &source);
    for (size_t i = 0; i < front->tokens.list.count; i++)
        front->tokens.list.items[i].after = NULL;
    drx_status status = status_of(front, &source);
    if (status == DRX_OK)
        status = drx_compile_checked(&library->how, &source, has_printf, &shop->checked);
    drx_text_free(&source);
    return status;
}

/* The user's own files give the best messages, so they are checked where they can be. */
static drx_status check(drx_node_library *library, workshop *shop)
{
    drx_tokens *tokens = &shop->front.tokens;
    DRX_TRY(drx_compile_preprocessed(&library->how, &library->preprocessed));
    DRX_TRY(drx_tokens_read(drx_shader_code(library->preprocessed, NULL), tokens));
    /* DXC 1.8.2405 forgets that a node with no [NodeLaunch] has a group. Its validator holds
     * barriers to the same rules, with less exact places. */
    if (count_tokens(tokens, "\"node\"") > count_tokens(tokens, "NodeLaunch"))
        DRX_TRY(drx_node_request_add(&library->how, "-Wno-hlsl-barrier"));
    const drx_text *instead = lower_launch_modes(tokens) ? &tokens->text : NULL;
    bool has_printf = count_tokens(tokens, "printf");
    DRX_TRY(has_unnamed_records(tokens)
                ? check_with_variables(library, shop, has_printf)
                : drx_compile_checked(&library->how, instead, has_printf, &shop->checked));
    uint64_t size = 0;
    drx_text container = {.data = (char *)drx_shader_code(shop->checked, &size)};
    container.size = size;
    shop->front.runtime_data = drx_container_runtime_data(&container);
    if (shop->front.runtime_data.size)
        return DRX_OK;
    return drx_fail(DRX_INVALID_ARGUMENT, "%s: the arguments keep DXC from describing the nodes",
                    shop->front.name);
}

static drx_status read_tree(const drx_node_library *library, workshop *shop)
{
    drx_text blanked = {0};
    drx_blank_line_directives(shop->front.tokens.text.data, &blanked);
    drx_status status = drx_text_status(&blanked);
    if (status == DRX_OK)
        status = drx_compile_tree(&library->how, &blanked, &shop->tree);
    if (status == DRX_OK &&
        !drx_syntax_read(drx_shader_code(shop->tree, NULL), blanked.data, &shop->front.tree))
        status = drx_fail_memory();
    drx_text_free(&blanked);
    return status;
}

static drx_status edit(drx_node_library *library, drx_front *front)
{
    DRX_TRY(drx_edit_declarations(front));
    DRX_TRY(drx_edit_accesses(front));
    library->how.request.options.bool_members = front->has_bool_members;
    drx_text_printf(&library->edited, "#line 1 \"node_prelude.hlsli\"\n%s%s",
                    drx_hlsli_node_prelude, drx_text_string(&front->strings));
    drx_tokens_write(&front->tokens, &library->edited);
    return status_of(front, &library->edited);
}

static drx_status measure_records(drx_node_library *library, drx_front *front)
{
    if (!front->records.count && !front->transposed.count)
        return drx_take_layouts(front, NULL);
    drx_text source = {0};
    drx_text_printf(&source, "#define DRX_LAYOUTS_ONLY\n%s", library->edited.data);
    drx_write_layouts_ending(front, &source);
    drx_status status = status_of(front, &source);
    if (status == DRX_OK)
        status = drx_compile_lowered(&library->how, &source, &library->layouts);
    drx_text_free(&source);
    DRX_TRY(status);
    return drx_take_layouts(front, library->layouts);
}

static drx_status keep_nodes(drx_node_library *library, drx_front *front)
{
    library->nodes = drx_arena_alloc(&library->arena, front->nodes.count, sizeof *library->nodes);
    if (!library->nodes)
        return drx_fail_memory();
    for (size_t i = 0; i < front->nodes.count; i++) {
        drx_text ending = {0};
        drx_status status = drx_write_ending(front, &front->nodes.items[i], &ending);
        library->nodes[library->node_count++] = (drx_hlsl_node){
            .decl = front->nodes.items[i].decl, .ending = drx_front_take(front, &ending)};
        DRX_TRY(status);
    }
    drx_find_bodies(front, library->nodes);
    return front->failed ? drx_fail_memory() : DRX_OK;
}

static drx_status build(drx_node_library *library, workshop *shop)
{
    const drx_request *request = &library->how.request;
    uint32_t version = request->options.language_version;
    drx_front *front = &shop->front;
    front->name = request->name;
    front->arena = &library->arena;
    front->has_templates = !version || version >= FIRST_WITH_TEMPLATES;
    front->row_major = drx_request_has_argument(request, "Zpr");
    DRX_TRY(check(library, shop));
    DRX_TRY(read_tree(library, shop));
    DRX_TRY(drx_find_nodes(front));
    DRX_TRY(drx_find_root_signatures(front));
    DRX_TRY(edit(library, front));
    DRX_TRY(measure_records(library, front));
    return keep_nodes(library, front);
}

drx_status drx_node_library_compile(const drx_shader_desc *desc, drx_node_library **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(desc);
    drx_node_library *library = DRX_NEW(drx_node_library);
    if (!library)
        return drx_fail_memory();
    atomic_init(&library->references, 1);
    workshop shop = {0};
    drx_status status = drx_node_request_make(desc, &library->how);
    if (status == DRX_OK)
        status = build(library, &shop);
    drx_front_free(&shop.front);
    drx_shader_release(shop.checked);
    drx_shader_release(shop.tree);
    if (status == DRX_OK)
        *out = library;
    else
        drx_node_library_release(library);
    return status;
}

drx_node_library *drx_node_library_share(drx_node_library *library)
{
    if (library)
        atomic_fetch_add(&library->references, 1);
    return library;
}

void drx_node_library_release(drx_node_library *library)
{
    if (!library || atomic_fetch_sub(&library->references, 1) != 1)
        return;
    drx_request_free(&library->how.request);
    drx_shader_release(library->preprocessed);
    drx_shader_release(library->layouts);
    drx_text_free(&library->edited);
    drx_arena_free(&library->arena);
    drx_free(library);
}

const char *drx_node_library_include(const drx_node_library *library, uint32_t index)
{
    return library ? drx_shader_include(library->preprocessed, index) : NULL;
}

const char *drx_node_library_name(const drx_node_library *library)
{
    return library->how.request.name;
}

const drx_node_decl *drx_node_library_node(const drx_node_library *library, uint32_t index)
{
    return index < library->node_count ? &library->nodes[index].decl : NULL;
}

drx_status drx_node_library_lower(const drx_node_library *library, uint32_t index,
                                  const char *runtime, drx_shader **out)
{
    *out = NULL;
    const drx_hlsl_node *node = &library->nodes[index];
    drx_text source = {0};
    drx_text_printf(&source, "#line 1 \"node_runtime.hlsli\"\n%s\n#define DRX_HAS_GROUP %d\n",
                    runtime, node->decl.launch != DRX_LAUNCH_THREAD);
    drx_write_for_node(&library->edited, library->nodes, library->node_count, index, &source);
    drx_text_puts(&source, node->ending);
    drx_status status = drx_text_status(&source);
    if (status == DRX_OK)
        status = drx_compile_lowered(&library->how, &source, out);
    drx_text_free(&source);
    if (status == DRX_OK)
        drx_diagnostics_log(drx_shader_get_compile_info(*out)->messages);
    return status;
}
