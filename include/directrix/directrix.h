/* Directrix: DirectX compute on any Vulkan 1.3 device.
 *
 * This header includes all of the API but vulkan.h. Start with core.h, which has the rules that
 * every call follows. Microsoft's structs are only named here: to fill them, include either
 * Microsoft's DirectML.h and d3d12.h, or <directrix/dml_types.h> and <directrix/d3d12_types.h>.
 */
#ifndef DIRECTRIX_DIRECTRIX_H
#define DIRECTRIX_DIRECTRIX_H

#include "binding.h"
#include "buffer.h"
#include "core.h"
#include "device.h"
#include "format.h"
#include "kernel.h"
#include "list.h"
#include "operator.h"
#include "operator_info.h"
#include "reflection.h"
#include "sampler.h"
#include "shader.h"
#include "texture.h"
#include "tuning.h"
#include "work_graph.h"

#endif
