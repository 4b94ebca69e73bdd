#include "ml/table.h"

#include "base/error.h"
#include "base/os.h"

#include <string.h>

#define ADDRESS(id) &drx_family_##id,
static const drx_family *const families[] = {DRX_FAMILIES(ADDRESS)};

/* The rows that have a planner. */
static const drx_row *listed[DML_OPERATOR_UNFOLD];
static uint32_t listed_count;

static bool is_pointer(const drx_field_info *field)
{
    return field->count_field || drx_field_is_tensor(field) ||
           field->kind == DRX_FIELD_ACTIVATION || field->kind == DRX_FIELD_SCALE_BIAS;
}

static void place_fields(drx_row *row)
{
    uint32_t end = 0, greatest = 1;
    for (uint32_t f = 0; f < row->info.field_count; f++) {
        drx_field_info *field = &row->fields[f];
        uint32_t size = sizeof(uint32_t), alignment = _Alignof(uint32_t);
        if (is_pointer(field)) {
            size = alignment = sizeof(void *);
        } else if (field->kind == DRX_FIELD_SCALAR) {
            size = sizeof(DML_SCALAR_UNION);
            alignment = _Alignof(DML_SCALAR_UNION);
        } else if (field->kind == DRX_FIELD_SIZE_2D) {
            size = sizeof(DML_SIZE_2D);
        }
        field->offset = (uint32_t)drx_round_up(end, alignment);
        end = field->offset + size;
        greatest = DRX_MAX(greatest, alignment);
    }
    row->info.desc_size = (uint32_t)drx_round_up(end, greatest);
}

static void complete_field(drx_row *row, drx_field_info *field)
{
    const char *source = field->count_field ? field->count_field : field->type_field;
    if (source)
        row->fields[drx_row_field(row, source) - row->fields].derived = true;
    if (!drx_field_is_tensor(field))
        return;
    if (!field->data_types)
        field->data_types = row->types;
    if (!field->max_rank) {
        field->min_rank = row->max_rank ? row->min_rank : row->family->min_rank;
        field->max_rank = row->max_rank ? row->max_rank : row->family->max_rank;
    }
}

static void complete_row(drx_row *row, const drx_family *family)
{
    row->family = family;
    row->info.family = family->name;
    row->info.notes = row->info.notes ? row->info.notes : "";
    row->shape = row->shape ? row->shape : family->shape;
    row->plan = row->plan ? row->plan : family->plan;
    place_fields(row);
    for (uint32_t f = 0; f < row->info.field_count; f++)
        complete_field(row, &row->fields[f]);
    if (row->plan && listed_count < DRX_COUNT(listed))
        listed[listed_count++] = row;
}

static void complete_rows(void)
{
    for (size_t f = 0; f < DRX_COUNT(families); f++)
        for (size_t r = 0; r < families[f]->row_count; r++)
            complete_row(&families[f]->rows[r], families[f]);
}

uint32_t drx_operator_info_count(void)
{
    static drx_once once = DRX_ONCE_INIT;
    drx_call_once(&once, complete_rows);
    return listed_count;
}

static const drx_row *row_at(size_t index)
{
    return index < drx_operator_info_count() ? listed[index] : NULL;
}

const drx_field_info *drx_row_field(const drx_row *row, const char *name)
{
    for (uint32_t f = 0; f < row->info.field_count; f++)
        if (strcmp(row->fields[f].name, name) == 0)
            return &row->fields[f];
    return NULL;
}

drx_status drx_row_find(uint32_t type, const drx_row **out)
{
    for (size_t i = 0; (*out = row_at(i)); i++)
        if ((*out)->info.type == type)
            return DRX_OK;
    const char *name = drx_enum_name(&drx_enum_operator_type.info, type);
    if (!name || type == DML_OPERATOR_INVALID)
        return drx_fail(DRX_INVALID_ARGUMENT, "Type is %" PRIu32 ", which is no DirectML operator",
                        type);
    return drx_fail(DRX_UNSUPPORTED, "DML_OPERATOR_%s is not in Directrix %s", name, drx_version());
}

const drx_operator_info *drx_operator_info_at(uint32_t index)
{
    const drx_row *row = row_at(index);
    return row ? &row->info : NULL;
}

const drx_operator_info *drx_operator_info_find(const char *name)
{
    if (!name)
        return NULL;
    name = drx_skip_prefix_nocase(name, "DML_OPERATOR_");
    if (drx_equal_nocase(name, "SCATTER")) /* the enum's one alias */
        name = "SCATTER_ELEMENTS";
    const drx_row *row;
    for (size_t i = 0; (row = row_at(i)); i++)
        if (drx_equal_nocase(name, row->info.name))
            return &row->info;
    return NULL;
}

const drx_field_info *drx_operator_info_field(const drx_operator_info *info, uint32_t index)
{
    return info && index < info->field_count ? &((const drx_row *)info)->fields[index] : NULL;
}
