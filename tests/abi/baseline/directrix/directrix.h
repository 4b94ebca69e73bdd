/* Written by make abi-baseline. Do not edit. */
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
