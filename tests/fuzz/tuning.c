/* Tuning tables. */
#include "fuzz.h"

#include "ml/tune/costs.h"

#include <math.h>
#include <string.h>

static bool read_table(const void *text, size_t size, drx_costs *costs, drx_text *printed)
{
    const drx_device_info device = {.name = "invented", .driver = "none"};
    drx_text foreign = {0};
    memset(costs, 0, sizeof *costs);
    bool ok = drx_costs_read(text, size, "input", DRX_TUNING_MEASURED, costs, &foreign) == DRX_OK;
    if (ok)
        drx_costs_print(costs, &device, drx_text_string(&foreign), printed);
    drx_text_free(&foreign);
    return ok;
}

void fuzz_tuning(const uint8_t *data, size_t size)
{
    static drx_costs costs;
    drx_text input = {0}, first = {0}, second = {0};
    drx_text_append(&input, data, size);
    if (read_table(drx_text_string(&input), size, &costs, &first)) {
        for (uint32_t i = 0; i < costs.count; i++)
            EXPECT(isfinite(drx_cost_row_ns(&costs.rows[i], 2.5, 1e6)));
        /* What `drx tune` writes back must be read as it was. */
        EXPECT(read_table(first.data, first.size, &costs, &second));
        EXPECT(strcmp(first.data, second.data) == 0);
        drx_costs_fill(&costs, drx_costs_generic());
    } else {
        EXPECT(costs.count == 0);
    }
    drx_text_free(&input);
    drx_text_free(&first);
    drx_text_free(&second);
}
