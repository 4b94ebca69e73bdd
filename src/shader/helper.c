/* The library's side of the helper process. A compile has a helper to itself, which then joins a
 * pool, so there are as many as threads have compiled at once. */
#include "shader/helper.h"

#include "base/error.h"
#include "base/log.h"
#include "base/os.h"

enum { MAX_IDLE = 32 };

static drx_mutex idle_mutex = DRX_MUTEX_INIT;
static drx_process idle[MAX_IDLE];
static size_t idle_count;

static bool take_idle(drx_process *helper)
{
    drx_mutex_lock(&idle_mutex);
    bool found = idle_count > 0;
    if (found)
        *helper = idle[--idle_count];
    drx_mutex_unlock(&idle_mutex);
    return found;
}

static void give_back(drx_process *helper)
{
    drx_mutex_lock(&idle_mutex);
    bool kept = idle_count < MAX_IDLE;
    if (kept)
        idle[idle_count++] = *helper;
    drx_mutex_unlock(&idle_mutex);
    if (!kept)
        drx_process_stop(helper, NULL);
}

/* It also runs when the library is unloaded, which would otherwise strand them. */
__attribute__((destructor)) void drx_helper_stop_idle(void)
{
    for (drx_process helper; take_idle(&helper);)
        drx_process_stop(&helper, NULL);
}

bool drx_helper_is_bundled(void)
{
    drx_text program = {0};
    drx_status status = drx_os_bundled_path(DRX_HELPER_PROGRAM, &program);
    drx_text_free(&program);
    return status != DRX_NOT_FOUND;
}

static drx_status acquire(drx_process *helper)
{
    while (take_idle(helper)) {
        if (drx_process_is_ready(helper))
            return DRX_OK;
        drx_process_stop(helper, NULL);
    }
    drx_text program = {0};
    drx_status status = drx_os_bundled_path(DRX_HELPER_PROGRAM, &program);
    if (status == DRX_OK)
        status = drx_process_start(program.data, helper);
    if (status == DRX_OK)
        drx_log(DRX_LOG_DEBUG, "started %s as process %d", program.data, helper->id);
    drx_text_free(&program);
    return status;
}

static drx_status send_file(drx_channel *channel, const drx_request *request, const char *path)
{
    drx_text contents = {0};
    drx_status found = drx_request_read(request, path, &contents);
    drx_status status =
        drx_message_send(channel, DRX_MESSAGE_FILE, found, contents.data, contents.size);
    drx_text_free(&contents);
    return status;
}

/* Sends the request and serves the helper until `last` is its last word. */
static drx_status converse(drx_channel *channel, const drx_request *request, const drx_text *packed,
                           drx_message *last)
{
    channel->patience_ns = (uint64_t)request->time_limit_ms * 1000000;
    DRX_TRY(drx_message_send(channel, DRX_MESSAGE_REQUEST, 0, packed->data, packed->size));
    for (;;) {
        DRX_TRY(drx_message_receive(channel, last));
        const char *text = drx_text_string(&last->body);
        if (last->kind == DRX_MESSAGE_LOG)
            drx_log((drx_log_level)last->code, "%s", text);
        else if (last->kind == DRX_MESSAGE_READ)
            DRX_TRY(send_file(channel, request, text));
        else if (last->kind == DRX_MESSAGE_RESULT || last->kind == DRX_MESSAGE_ERROR)
            return DRX_OK;
        else
            return DRX_IO_ERROR;
    }
}

/* Stops a helper that broke off the conversation with `status`, and says why. */
static drx_status fail_broken(drx_process *helper, drx_status status, const drx_request *request,
                              drx_text *messages)
{
    const char *compiler = request->language == DRX_LANGUAGE_HLSL ? "DXC" : "glslang";
    if (status == DRX_IO_ERROR) {
        drx_text_printf(messages, "%s: error: %s crashed (", request->name, compiler);
        drx_process_stop(helper, messages);
        drx_text_puts(messages, ")\n");
        return DRX_COMPILE_ERROR;
    }
    drx_process_stop(helper, NULL);
    if (status != DRX_TIMEOUT)
        return status;
    drx_text_printf(messages,
                    "%s: error: %s did not finish within the time limit of %" PRIu32 " ms\n",
                    request->name, compiler, request->time_limit_ms);
    return DRX_COMPILE_ERROR;
}

static drx_status take_outcome(const drx_message *last, drx_result *result)
{
    if (last->kind == DRX_MESSAGE_ERROR)
        return drx_fail(last->code, "%s", drx_text_string(&last->body));
    if (!drx_result_read(last->body.data, last->body.size, result))
        return drx_fail_memory();
    return (drx_status)last->code;
}

static drx_status run(const drx_request *request, const drx_text *packed, drx_result *result)
{
    drx_process helper;
    drx_status status = acquire(&helper);
    if (status != DRX_OK)
        return drx_annotate(status, "%s: no helper process to compile in", request->name);

    drx_message last = {0};
    status = converse(&helper.channel, request, packed, &last);
    if (status == DRX_OK) {
        give_back(&helper);
        status = take_outcome(&last, result);
    } else {
        status = fail_broken(&helper, status, request, &result->messages);
    }
    drx_text_free(&last.body);
    return status;
}

drx_status drx_helper_compile(const drx_request *request, drx_result *result)
{
    drx_text packed = {0};
    drx_request_pack(request, &packed);
    drx_status status = packed.failed ? drx_fail_memory() : run(request, &packed, result);
    drx_text_free(&packed);
    return status;
}
