/* What a DXIL container says of itself. The layout is that of DXC's DxilContainer.h. */
#ifndef DRX_SHADER_CONTAINER_H
#define DRX_SHADER_CONTAINER_H

#include "base/text.h"

/* After the shader's name, this starts the last of an unsigned container's messages. */
#define DRX_UNSIGNED_WARNING ": warning: the DXIL is unsigned"

enum { DRX_CONTAINER_DIGEST_BYTES = 16 };

/* Whether the bytes start with a container's header. */
bool drx_container_check(const drx_text *code);
bool drx_container_is_signed(const drx_text *code);

/* The shader hash's digest, or NULL. */
const unsigned char *drx_container_hash(const drx_text *code);

/* The PDB's name, or "". */
const char *drx_container_debug_name(const drx_text *code);

/* A library's RDAT part, borrowed from the code; empty where there is none. */
drx_text drx_container_runtime_data(const drx_text *code);

/* The four bytes at a byte offset; 0 past the end. */
uint32_t drx_container_word(const drx_text *code, uint64_t offset);

#endif
