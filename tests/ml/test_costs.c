/* Tables of costs: their text, their model, and the choices made from them. No device is needed. */
#include "ml/tune/choice.h"
#include "support/harness.h"

#include <stdio.h>

#define HEAD "directrix-tuning 1\n"
#define GRID " loads=0,1,4 depths=100,300 ns=10,20,50/30,60,150\n"
#define SMALL "tiles.float matrix.tile_m=32,matrix.tile_n=32"
#define LARGE "tiles.float matrix.tile_m=64,matrix.tile_n=64"

extern const char drx_tuning_generic[], drx_tuning_hopper[];

static drx_costs costs;
static const drx_device_info device = {.name = "GPU", .driver = "1.0", .compute_units = 10};

static drx_status read_table(const char *text, drx_text *foreign)
{
    costs.count = 0;
    return drx_costs_read(text, strlen(text), "my.tuning", DRX_TUNING_MEASURED, &costs, foreign);
}

static void shipped_tables_are_whole(void **state)
{
    const char *const texts[] = {drx_tuning_generic, drx_tuning_hopper};
    for (size_t i = 0; i < DRX_COUNT(texts); i++) {
        drx_text foreign = {0};
        assert_ok(read_table(texts[i], &foreign));
        assert_string_equal(drx_text_string(&foreign), "");
    }
    drx_planner planner = {.device = &device};
    for (drx_kind kind = 0; kind < DRX_KIND_COUNT; kind++) {
        drx_choice choice = drx_choice_start(&planner, kind);
        assert_true(drx_choice_next(&choice));
        assert_int_equal(choice.row->source, DRX_TUNING_ESTIMATED);
    }
}

static void a_device_gets_the_table_of_its_class(void **state)
{
    drx_device_info h100 = {.vendor_id = 0x10de, .device_id = 0x2330};
    assert_int_equal(drx_costs_shipped(&h100)->rows[0].source, DRX_TUNING_SHIPPED);
    h100.vendor_id = 0x1002;
    assert_ptr_equal(drx_costs_shipped(&h100), drx_costs_generic());
}

static void a_table_prints_as_it_was_read(void **state)
{
    const char *text =
        HEAD "# Measured on GPU, 1.0\n" SMALL GRID "memory -" GRID "later.kind anything at all\n"
             "tiles.float matrix.later=1" GRID "tiles.float matrix.tile_m=3" GRID
             "memory - loads=1 depths=1 ns=1 later=2\nend\n";
    drx_text foreign = {0}, printed = {0};
    assert_ok(read_table(text, &foreign));
    assert_int_equal(costs.count, 2);
    drx_costs_print(&costs, &device, foreign.data, &printed);
    assert_string_equal(printed.data, text);
    drx_text_free(&foreign);
    drx_text_free(&printed);

    assert_ok(read_table(HEAD "\rlater.kind a\rb\r\nend\n", &foreign));
    assert_string_equal(foreign.data, "\rlater.kind a\rb\n");
    drx_text_free(&foreign);

    assert_ok(read_table("\xef\xbb\xbf"
                         "directrix-tuning 1\r\n\r\n  memory\t-  loads=1 depths=2 ns=3 \r\nend",
                         NULL));
    assert_int_equal(costs.count, 1);
    assert_int_equal(costs.rows[0].ns[0][0], 3);
}

static void damage_is_refused_by_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"", "my.tuning:1: a table starts with"},
        {"directrix-tuning 1x\nend\n", "my.tuning:1: a table starts with"},
        {HEAD SMALL GRID, "my.tuning:2: the table stops before its line 'end'"},
        {HEAD "end\n" SMALL GRID, "my.tuning:3: a row follows"},
        {HEAD "\nmemory\nend\n", "my.tuning:3: '' is not loads="},
        {HEAD "memory - units=1x" GRID "end\n", ":2: 'units=1x' is not"},
        {HEAD "memory - loads=2,2 depths=1 ns=1,1\nend\n", ":2: 'loads=2,2' is not"},
        {HEAD "memory - loads=1,2,3,4,5,6,7,8,9,10,11\nend\n", "1 to 10 rising"},
        {HEAD "memory - loads=1 depths=4294967296 ns=1\nend\n", ":2: 'depths=4294967296'"},
        {HEAD "memory - loads=1,2 depths=1 ns=1\nend\n", ":2: 'ns=1' is not"},
        {HEAD "memory - loads=1 depths=1,2 ns=1", ":2: 'ns=1' is not"},
        {HEAD "memory - loads=1 depths=1 ns=1.5\nend\n", ":2: 'ns=1.5' is not"},
    };
    for (size_t i = 0; i < DRX_COUNT(cases); i++) {
        assert_fails(read_table(cases[i][0], NULL), DRX_INVALID_ARGUMENT, cases[i][1]);
        assert_int_equal(costs.count, 0);
    }
    assert_fails(read_table("directrix-tuning 2\n", NULL), DRX_UNSUPPORTED, "format 2");

    drx_text many = {0};
    drx_text_puts(&many, HEAD);
    for (int i = 0; i <= DRX_COST_MAX_ROWS; i++)
        drx_text_puts(&many, SMALL GRID);
    assert_fails(read_table(many.data, NULL), DRX_INVALID_ARGUMENT, "at most 256 rows");
    drx_text_free(&many);
}

static void times_are_linear_between_and_past_the_grid(void **state)
{
    assert_ok(read_table(HEAD SMALL GRID "end\n", NULL));
    static const double cases[][3] = {{1, 100, 20},   {4, 300, 150}, {0.5, 100, 15}, {2, 200, 60},
                                      {10, 100, 110}, {1, 500, 100}, {4, 60, 30}};
    for (size_t i = 0; i < DRX_COUNT(cases); i++)
        assert_float_equal(drx_cost_row_ns(&costs.rows[0], cases[i][0], cases[i][1]), cases[i][2],
                           1e-4);
}

/* The side of the square tile that is chosen for a square output. */
static uint32_t choose_side(const char *tuning, uint32_t lines)
{
    drx_planner planner = {.device = &device, .tuning = tuning, .costs = &costs};
    drx_choice choice = drx_choice_start(&planner, DRX_KIND_TILES_FLOAT);
    while (drx_choice_next(&choice)) {
        uint64_t across = drx_ceil_div(lines, drx_choice_knob(&choice, DRX_KNOB_MATRIX_TILE_M, 0));
        drx_choice_offer(&choice, across * across, 1, 0, 0);
    }
    return drx_choice_end(&choice) ? drx_choice_knob(&choice, DRX_KNOB_MATRIX_TILE_M, 0) : 0;
}

static void the_quickest_offer_wins_unless_overridden(void **state)
{
    assert_ok(read_table(HEAD SMALL " loads=1,2 depths=1 ns=10,20\n" LARGE
                                    " loads=1,2 depths=1 ns=26,52\nend\n",
                         NULL));
    /* Groups on the busiest of ten units, small and large: 2 and 1; 4 and 1; 5 and 2; 7 and 2. */
    assert_int_equal(choose_side(NULL, 128), 32);
    assert_int_equal(choose_side(NULL, 192), 64);
    assert_int_equal(choose_side(NULL, 224), 32);
    assert_int_equal(choose_side(NULL, 256), 64);
    assert_int_equal(choose_side("matrix.tile_n=64", 128), 64);
    assert_int_equal(choose_side("matrix.tile_m=128", 128), 128);
    assert_ok(read_table(HEAD "end\n", NULL));
    assert_int_equal(choose_side(NULL, 128), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shipped_tables_are_whole),
        TEST(a_device_gets_the_table_of_its_class),
        TEST(a_table_prints_as_it_was_read),
        TEST(damage_is_refused_by_its_line),
        TEST(times_are_linear_between_and_past_the_grid),
        TEST(the_quickest_offer_wins_unless_overridden),
    };
    return RUN_TESTS(tests);
}
