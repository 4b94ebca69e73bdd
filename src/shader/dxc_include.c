/* DXC's include handler. DXC does the search, and asks for each candidate in turn. */
#include "shader/dxc.h"

#include "base/error.h"
#include "base/os.h"
#include "shader/packing.h"
#include "shader/source_text.h"

#include <stdlib.h>
#include <string.h>

static dxc_hresult query(void *self, const dxc_guid *iid, void **out)
{
    (void)self;
    (void)iid;
    *out = NULL;
    return DXC_E_NOINTERFACE;
}

static unsigned long count_nothing(void *self)
{
    (void)self;
    return 1;
}

static bool is_same_file(const drx_request *request, const drx_include *a, const drx_include *b)
{
    if (!drx_hash_equal(a->contents, b->contents))
        return false;
    if (request->include)
        return strcmp(a->file, b->file) == 0;
    drx_text first = {0}, second = {0};
    bool same = drx_os_real_path(a->file, &first) == DRX_OK &&
                drx_os_real_path(b->file, &second) == DRX_OK &&
                strcmp(first.data, second.data) == 0;
    drx_text_free(&first);
    drx_text_free(&second);
    return same;
}

/* DXC takes each spelling of a path for a file of its own, which would defeat #pragma once. */
static bool is_repeated_once(const drx_dxc_includer *files, const char *skeleton)
{
    bool once = false;
    for (const char *line = NULL;
         !once && (line = drx_source_next_directive(&skeleton, "pragma")) != NULL;)
        once = drx_source_take(&line, "once");
    const drx_include *items = files->result->includes.items;
    size_t last = files->result->includes.count - 1;
    for (size_t i = 0; once && i < last; i++)
        if (is_same_file(files->request, &items[i], &items[last]))
            return true;
    return false;
}

static drx_status inspect(drx_dxc_includer *files, const char *path, drx_text *contents)
{
    drx_text skeleton = {0};
    drx_source_skeleton(contents, &skeleton);
    const char *text = drx_text_string(&skeleton);
    files->saw_bindings |= strstr(text, "::binding") || strstr(text, "::counter_binding");
    files->saw_odd_matrix |= drx_packing_has_odd_matrix(text);
    drx_status status = drx_text_status(&skeleton);
    if (contents != &files->source && is_repeated_once(files, text))
        drx_text_free(contents);
    else if (status == DRX_OK)
        status = drx_include_graph_add(&files->graph, path, text, contents);
    drx_text_free(&skeleton);
    return status;
}

static drx_status read_include(drx_dxc_includer *files, const wchar_t *wide, drx_text *contents)
{
    size_t length = wcstombs(NULL, wide, 0);
    if (length == (size_t)-1)
        return DRX_NOT_FOUND;
    char *path = drx_alloc(length + 1, 1);
    if (!path)
        return drx_fail_memory();
    wcstombs(path, wide, length + 1);
    drx_dxc_restore_paths(path);
    drx_status status = drx_result_include(files->result, files->request, path, contents);
    if (status == DRX_OK)
        status = inspect(files, path, contents);
    if (status == DRX_OK && contents->size > UINT32_MAX)
        status = drx_fail(DRX_UNSUPPORTED, "'%s' is larger than 4 GiB", path);
    drx_free(path);
    return status;
}

static dxc_hresult load(dxc_include_handler *self, const wchar_t *path, dxc_blob **out)
{
    drx_dxc_includer *files = (drx_dxc_includer *)self;
    *out = NULL;
    if (files->status != DRX_OK)
        return DXC_E_FAIL;
    drx_text contents = {0};
    drx_status status = read_include(files, path, &contents);
    if (status == DRX_OK &&
        files->utils->call->create_blob(files->utils, drx_text_string(&contents),
                                        (uint32_t)contents.size, DXC_CP_BY_BOM, out) < 0)
        status = drx_fail_memory();
    drx_text_free(&contents);
    if (status != DRX_OK && status != DRX_NOT_FOUND)
        files->status = status;
    return status == DRX_OK ? DXC_S_OK : DXC_E_FAIL;
}

void drx_dxc_includer_init(drx_dxc_includer *files, dxc_utils *utils, const drx_request *request,
                           drx_result *result)
{
    static const struct dxc_include_handler_methods methods = {
        {query, count_nothing, count_nothing},
        load,
    };
    *files = (drx_dxc_includer){
        .handler = {&methods}, .utils = utils, .request = request, .result = result};
    drx_text_append(&files->source, drx_text_string(&request->source), request->source.size);
    files->status =
        files->source.failed ? drx_fail_memory() : inspect(files, request->name, &files->source);
    for (size_t i = 0; i < request->defines.count; i++)
        files->saw_bindings |= strstr(request->defines.items[i], "::binding") != NULL;
}

void drx_dxc_includer_free(drx_dxc_includer *files)
{
    drx_text_free(&files->source);
    drx_include_graph_free(&files->graph);
}
