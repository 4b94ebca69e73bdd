/* The HLSL back end. */
#include "shader/dxc.h"

#include "base/error.h"
#include "base/os.h"
#include "shader/container.h"
#include "shader/dxc_amend.h"
#include "shader/dxc_spirv.h"
#include "shader/dxil.h"
#include "shader/packing.h"

#include <string.h>

/* DXC's objects for one request. */
typedef struct session {
    const drx_dxc *dxc;
    dxc_compiler *compiler;
    dxc_utils *utils;
    bool saw_bindings, saw_odd_matrix;
} session;

static void take_blob(dxc_blob *blob, drx_text *text)
{
    if (blob)
        drx_text_append(text, blob->call->get_pointer(blob), blob->call->get_size(blob));
    dxc_release(blob);
}

/* A text's blob may count its NUL, and name files as DXC was given them. */
static void finish_text(drx_text *text)
{
    text->size = drx_dxc_restore_paths(text->data);
}

static void take_output(dxc_result *outputs, uint32_t kind, drx_text *text)
{
    dxc_blob *blob = NULL;
    if (outputs->call->has_output(outputs, kind))
        outputs->call->get_output(outputs, kind, DXC_IID_BLOB, &blob, NULL);
    take_blob(blob, text);
}

static drx_status take_outputs(dxc_result *outputs, drx_result *result)
{
    dxc_hresult outcome = DXC_E_FAIL;
    dxc_blob *code = NULL, *messages = NULL;
    outputs->call->get_status(outputs, &outcome);
    outputs->call->get_result(outputs, &code);
    outputs->call->get_error_buffer(outputs, &messages);
    take_blob(code, &result->code);
    take_blob(messages, &result->messages);
    finish_text(&result->messages);
    take_output(outputs, DXC_OUT_PDB, &result->debug_data);
    take_output(outputs, DXC_OUT_REFLECTION, &result->reflection_blob);
    if (outcome == DXC_E_OUTOFMEMORY)
        return drx_fail_memory();
    DRX_TRY(drx_result_status(result));
    return outcome < 0 || !result->code.size ? DRX_COMPILE_ERROR : DRX_OK;
}

static drx_status fail_call(const drx_request *request, dxc_hresult outcome)
{
    return drx_fail(DRX_INTERNAL_ERROR, "%s: DXC failed with HRESULT 0x%08" PRIx32, request->name,
                    (uint32_t)outcome);
}

static drx_status run_once(void *user, const drx_request *request, drx_result *result)
{
    session *s = user;
    drx_dxc_includer files;
    drx_dxc_includer_init(&files, s->utils, request, result);
    const dxc_buffer source = {drx_text_string(&files.source), files.source.size, DXC_CP_BY_BOM};
    drx_dxc_command line = {0};
    dxc_result *outputs = NULL;
    drx_status status =
        files.status == DRX_OK ? drx_dxc_command_make(s->dxc, request, &line) : files.status;
    if (status == DRX_OK) {
        dxc_hresult outcome = s->compiler->call->compile(s->compiler, &source, line.words.items,
                                                         (uint32_t)line.words.count, &files.handler,
                                                         DXC_IID_RESULT, &outputs);
        status = files.status;
        if (status == DRX_OK)
            status = outputs ? take_outputs(outputs, result) : fail_call(request, outcome);
    }
    s->saw_bindings = files.saw_bindings;
    s->saw_odd_matrix = files.saw_odd_matrix;
    dxc_release(outputs);
    drx_dxc_command_free(&line);
    drx_dxc_includer_free(&files);
    return status;
}

static drx_status run(session *s, const drx_request *request, drx_result *result)
{
    return drx_dxc_compile(&(drx_dxc_runner){run_once, s}, request, result);
}

/* The only sure way to know that the older rules would cure an error is to try them. */
static void suggest_older_rules(session *s, const drx_request *request, drx_result *result)
{
    const drx_options *options = &request->options;
    if (options->language_version || drx_request_gives_text(request) ||
        strstr(drx_text_string(&result->messages), "fatal error: "))
        return;
    drx_request older = *request;
    older.options.language_version = DRX_HLSL_OLDEST;
    drx_result trial = {0};
    if (run(s, &older, &trial) == DRX_OK)
        drx_text_printf(&result->messages,
                        "%s: note: this compiles under the language rules of D3D11's day; choose "
                        "them with -HV 2016 or a profile such as cs_5_0\n",
                        request->name);
    drx_result_free(&trial);
}

static drx_status add_declarations(session *s, const drx_request *request, drx_result *result)
{
    drx_request text_only = *request;
    text_only.options.flags |= DRX_SHADER_PREPROCESS;
    drx_result text = {0};
    drx_status status = run(s, &text_only, &text);
    drx_text_puts(&result->declarations, drx_text_string(&text.code));
    drx_text_puts(&result->messages, status == DRX_OK ? "" : drx_text_string(&text.messages));
    drx_result_free(&text);
    return status;
}

static drx_status disassemble(const session *s, const drx_request *request, drx_result *result)
{
    const dxc_buffer code = {result->code.data, result->code.size, 0};
    dxc_result *outputs = NULL;
    dxc_hresult outcome =
        s->compiler->call->disassemble(s->compiler, &code, DXC_IID_RESULT, &outputs);
    if (outputs)
        take_output(outputs, DXC_OUT_DISASSEMBLY, &result->disassembly);
    dxc_release(outputs);
    finish_text(&result->disassembly);
    DRX_TRY(drx_text_status(&result->disassembly));
    return result->disassembly.size ? DRX_OK : fail_call(request, outcome);
}

static drx_status finish_dxil(const session *s, const drx_request *request, drx_result *result)
{
    if (!drx_container_check(&result->code))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: the arguments make DXC give something other than a DXIL container",
                        request->name);
    drx_text_puts(&result->debug_name, drx_container_debug_name(&result->code));
    if (!drx_container_is_signed(&result->code))
        drx_text_printf(&result->messages,
                        "%s" DRX_UNSIGNED_WARNING ", so D3D12 will refuse it; signing needs "
                        "validation, and DXC 1.8.2502 or later or libdxil.so beside DXC\n",
                        request->name);
    if (request->options.flags & DRX_SHADER_DISASSEMBLE)
        DRX_TRY(disassemble(s, request, result));
    return drx_dxil_reflect(s->compiler, s->utils, result);
}

static drx_status match_packing(session s, const drx_request *request, drx_result *result)
{
    bool doubt = false;
    DRX_TRY(drx_packing_in_doubt(result, s.saw_odd_matrix, &doubt));
    if (!doubt)
        return DRX_OK;
    drx_request for_dxil = *request;
    for_dxil.options.target = DRX_TARGET_DXIL;
    for_dxil.options.flags &= DRX_SHADER_16BIT_TYPES;
    drx_result dxil = {0};
    drx_status status = drx_keep_dxil_arguments(&request->arguments, &for_dxil.arguments);
    if (status == DRX_OK)
        status = run(&s, &for_dxil, &dxil);
    drx_free((void *)for_dxil.arguments.items);
    if (status == DRX_COMPILE_ERROR) {
        drx_text_printf(&result->messages,
                        "%s: warning: the layout of its buffers may differ from D3D's, and it does "
                        "not compile to DXIL to compare; take the offsets from reflection\n",
                        request->name);
        status = DRX_OK;
    } else if (status == DRX_OK) {
        status = drx_dxil_reflect(s.compiler, s.utils, &dxil);
        if (status == DRX_OK)
            status = drx_packing_adopt(request, &dxil.reflection, result);
    }
    drx_result_free(&dxil);
    return status;
}

static drx_status run_for_amending(void *s, const drx_request *request, drx_result *result)
{
    return run(s, request, result);
}

static drx_status compile_in(session *s, const drx_request *request, drx_result *result)
{
    drx_status status = drx_dxc_amend(run_for_amending, s, request, result);
    if (status == DRX_COMPILE_ERROR)
        suggest_older_rules(s, request, result);
    DRX_TRY(status);
    if (drx_request_gives_text(request)) {
        finish_text(&result->code);
        return DRX_OK;
    }
    if (request->options.target == DRX_TARGET_DXIL)
        return finish_dxil(s, request, result);
    if (request->options.packing == DRX_PACKING_D3D)
        DRX_TRY(match_packing(*s, request, result));
    if (s->saw_bindings || drx_request_places_bindings(request))
        return add_declarations(s, request, result);
    return DRX_OK;
}

static drx_status compile(const drx_request *request, drx_result *result)
{
    session s = {0};
    DRX_TRY(drx_dxc_load(request->dxc_path.data, &s.dxc));
    void *entered = drx_dxc_enter();
    dxc_hresult outcome = s.dxc->create(DXC_CLSID_UTILS, DXC_IID_UTILS, (void *)&s.utils);
    if (outcome >= 0)
        outcome = s.dxc->create(DXC_CLSID_COMPILER, DXC_IID_COMPILER3, (void *)&s.compiler);
    drx_status status = s.compiler ? compile_in(&s, request, result) : fail_call(request, outcome);
    dxc_release(s.compiler);
    dxc_release(s.utils);
    drx_dxc_leave(entered);
    return status;
}

static void identify_file(const char *path, drx_hash *hash)
{
    drx_file_info file = {0};
    drx_os_file_info(path, &file);
    const uint64_t stamp[] = {file.size, file.modified_ns};
    drx_hash_add_string(hash, path);
    drx_hash_add(hash, stamp, sizeof stamp);
}

static void identify(const drx_request *request, drx_hash *hash)
{
    identify_file(request->dxc_path.data, hash);
    if (request->options.target != DRX_TARGET_DXIL)
        return;
    drx_text signer = {0};
    drx_dxc_signer_path(request->dxc_path.data, &signer);
    identify_file(drx_text_string(&signer), hash);
    drx_text_free(&signer);
}

const drx_backend drx_backend_dxc = {identify, compile};
