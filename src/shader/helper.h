/* Compiling in the helper process (tools/compiler), and what the two sides say to each other.
 *
 * The library sends a REQUEST. The helper sends any number of LOG and READ messages, each READ
 * answered by a FILE, and then a RESULT or an ERROR. It then waits for the next request. */
#ifndef DRX_SHADER_HELPER_H
#define DRX_SHADER_HELPER_H

#include "base/os_process.h"
#include "shader/backend.h"

#define DRX_HELPER_PROGRAM "drx-compiler"

/* As a back end's `compile`, within the request's time limit. A crash or a hang is a
 * DRX_COMPILE_ERROR with a message of ours. */
drx_status drx_helper_compile(const drx_request *request, drx_result *result);

/* False where a program has shipped the library without it. */
bool drx_helper_is_bundled(void);

/* Ends the helpers that are not compiling. */
void drx_helper_stop_idle(void);

typedef enum drx_message_kind {
    DRX_MESSAGE_REQUEST = 1, /* see drx_request_pack() */
    DRX_MESSAGE_LOG,         /* `code` is the level */
    DRX_MESSAGE_READ,        /* the path of an include */
    DRX_MESSAGE_FILE,        /* its bytes; `code` is the status */
    DRX_MESSAGE_RESULT,      /* `code` is DRX_OK or DRX_COMPILE_ERROR */
    DRX_MESSAGE_ERROR        /* the error text; `code` is the status */
} drx_message_kind;

typedef struct drx_message {
    uint32_t kind, code;
    drx_text body;
} drx_message;

/* Both fail as the channel does. Receiving frees the message's old body, and can run out of
 * memory. */
drx_status drx_message_send(drx_channel *channel, drx_message_kind kind, uint32_t code,
                            const void *body, size_t size);
drx_status drx_message_receive(drx_channel *channel, drx_message *message);

/* A request as bytes, with the working folder. */
void drx_request_pack(const drx_request *request, drx_text *bytes);

/* Fills an empty request, whose strings and `*folder` then point into `bytes`. `include` stands in
 * for the sender's callback, if it has one. The caller frees the request, whatever the outcome. */
drx_status drx_request_unpack(const drx_text *bytes, drx_include_fn *include, drx_request *request,
                              const char **folder);

#endif
