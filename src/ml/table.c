#include "ml/table.h"

#include "base/error.h"
#include "base/os.h"

static const drx_family *const families[] = {&drx_family_elementwise, &drx_family_scan};

/* A field's size in its desc, which is also its alignment. */
static uint32_t field_size(drx_field_kind kind)
{
    switch (kind) {
    case DRX_FIELD_INPUT:
    case DRX_FIELD_OUTPUT:
    case DRX_FIELD_ACTIVATION:
    case DRX_FIELD_SCALE_BIAS:
        return sizeof(void *);
    case DRX_FIELD_UINT:
    case DRX_FIELD_FLOAT:
    case DRX_FIELD_BOOL:
    default:
        break;
    }
    return sizeof(uint32_t);
}

static void complete_row(drx_row *row, const drx_family *family)
{
    uint32_t end = 0, alignment = 1;
    for (uint32_t f = 0; f < row->info.field_count; f++) {
        drx_field_info *field = &row->fields[f];
        uint32_t size = field_size(field->kind);
        field->offset = (uint32_t)drx_round_up(end, size);
        end = field->offset + size;
        alignment = DRX_MAX(alignment, size);
        if (!drx_field_is_tensor(field))
            continue;
        if (!field->data_types)
            field->data_types = row->types;
        if (!field->max_rank) {
            field->min_rank = family->min_rank;
            field->max_rank = family->max_rank;
        }
    }
    row->info.desc_size = (uint32_t)drx_round_up(end, alignment);
    row->info.family = family->name;
    row->family = family;
}

static void complete_rows(void)
{
    for (size_t f = 0; f < DRX_COUNT(families); f++)
        for (size_t r = 0; r < families[f]->row_count; r++)
            complete_row(&families[f]->rows[r], families[f]);
}

static const drx_row *row_at(size_t index)
{
    static drx_once once = DRX_ONCE_INIT;
    drx_call_once(&once, complete_rows);
    for (size_t f = 0; f < DRX_COUNT(families); f++) {
        if (index < families[f]->row_count)
            return &families[f]->rows[index];
        index -= families[f]->row_count;
    }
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

uint32_t drx_operator_info_count(void)
{
    size_t count = 0;
    for (size_t f = 0; f < DRX_COUNT(families); f++)
        count += families[f]->row_count;
    return (uint32_t)count;
}

const drx_operator_info *drx_operator_info_at(uint32_t index)
{
    const drx_row *row = row_at(index);
    return row ? &row->info : NULL;
}

const drx_operator_info *drx_operator_info_find(const char *name)
{
    const drx_row *row;
    for (size_t i = 0; name && (row = row_at(i)); i++)
        if (drx_equal_nocase(drx_skip_prefix_nocase(name, "DML_OPERATOR_"), row->info.name))
            return &row->info;
    return NULL;
}

const drx_field_info *drx_operator_info_field(const drx_operator_info *info, uint32_t index)
{
    return info && index < info->field_count ? &((const drx_row *)info)->fields[index] : NULL;
}
