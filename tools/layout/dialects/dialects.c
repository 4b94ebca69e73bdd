#include "dialects/dialects.h"

const struct dialect dialects[1] = {{0}};
const size_t dialect_count = 0;
