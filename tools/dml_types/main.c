/* Copies dml_types.h from stdin to stdout, printing its generated parts from the operator table. */
#include <directrix/operator_info.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_enum(const drx_enum_info *info)
{
    printf("typedef enum %s {\n", info->name);
    for (uint32_t i = 0; i < info->count; i++) {
        const drx_enumerator_info *item = drx_enum_at(info, i);
        printf("    %s%s = %" PRIu32 ",\n", info->prefix, item->name, item->value);
    }
    printf("} %s;\n\n", info->name);
}

static const drx_field_info *first_field_of_type(const drx_enum_info *info)
{
    const drx_field_info *field;
    for (uint32_t i = 0; i < drx_operator_info_count(); i++)
        for (uint32_t f = 0; (field = drx_operator_info_field(drx_operator_info_at(i), f)); f++)
            if (field->enumeration == info)
                return field;
    return NULL;
}

/* Those that the header's other types need, then those of the operators' fields; each once. */
static void print_enums(void)
{
    static const char *const common[] = {"DML_TENSOR_DATA_TYPE", "DML_TENSOR_TYPE",
                                         "DML_TENSOR_FLAGS",     "DML_EXECUTION_FLAGS",
                                         "DML_BINDING_TYPE",     "DML_OPERATOR_TYPE"};
    for (size_t i = 0; i < sizeof common / sizeof *common; i++)
        if (!first_field_of_type(drx_enum_find(common[i])))
            print_enum(drx_enum_find(common[i]));

    const drx_field_info *field;
    for (uint32_t i = 0; i < drx_operator_info_count(); i++)
        for (uint32_t f = 0; (field = drx_operator_info_field(drx_operator_info_at(i), f)); f++)
            if (field->enumeration && field == first_field_of_type(field->enumeration))
                print_enum(field->enumeration);
}

static const char *c_type(const drx_field_info *field)
{
    switch (field->kind) {
    case DRX_FIELD_INPUT:
    case DRX_FIELD_OUTPUT:
        return "const DML_TENSOR_DESC *";
    case DRX_FIELD_ACTIVATION:
        return "const DML_OPERATOR_DESC *";
    case DRX_FIELD_SCALE_BIAS:
        return "const DML_SCALE_BIAS *";
    case DRX_FIELD_UINT:
        return "uint32_t";
    case DRX_FIELD_FLOAT:
        return "float";
    case DRX_FIELD_BOOL:
        return "int32_t";
    default:
        break;
    }
    return field->enumeration->name;
}

static void print_descs(void)
{
    for (uint32_t i = 0; i < drx_operator_info_count(); i++) {
        const drx_operator_info *info = drx_operator_info_at(i);
        printf("/* %s */\ntypedef struct DML_%s_OPERATOR_DESC {\n", info->summary, info->name);
        for (uint32_t f = 0; f < info->field_count; f++) {
            const drx_field_info *field = drx_operator_info_field(info, f);
            const char *type = c_type(field);
            printf("    %s%s%s;%s\n", type, strchr(type, '*') ? "" : " ", field->name,
                   field->optional ? " /* optional */" : "");
        }
        printf("} DML_%s_OPERATOR_DESC;\n\n", info->name);
    }
}

int main(void)
{
    bool generated = false;
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        if (generated && strcmp(line, "/* End of generated part. */\n") != 0)
            continue;
        printf("%s", line);
        bool enums = strcmp(line, "/* Generated: enums. */\n") == 0;
        generated = enums || strcmp(line, "/* Generated: operator descs. */\n") == 0;
        if (generated) {
            printf("\n");
            (enums ? print_enums : print_descs)();
        }
    }
    return ferror(stdin) || fflush(stdout) != 0;
}
