/* The nodes' declarations: their attributes from the runtime data, their names and places from the
 * syntax tree. */
#include "graph/hlsl/front.h"

#include "base/error.h"
#include "graph/hlsl/runtime_data.h"

/* Fields of the tables' rows. */
enum { FUNCTION_NAME = 1, FUNCTION_KIND = 4, FUNCTION_FLAGS = 11, FUNCTION_NODE = 12 };
enum { NODE_LAUNCH, NODE_GROUPSHARED, NODE_ATTRIBUTES, NODE_OUTPUTS, NODE_INPUTS };
enum { PORT_FLAGS, PORT_ATTRIBUTES };
enum { ATTRIBUTE_KIND, ATTRIBUTE_VALUE };
enum { ID_NAME, ID_INDEX };

/* Their values. */
enum { KIND_NODE = 15, IS_ENTRY = 1 << 16, IS_WRITABLE = 0x4, IS_ARRAY = 0x10, IS_TRACKED = 0x100 };
enum { COMPONENT_I16 = 2, COMPONENT_U16 = 3 };
enum { ID = 1, NUM_THREADS, SHARE_INPUT_OF, GRID, MAX_RECURSION_DEPTH, TABLE_INDEX, MAX_GRID };
enum { TARGET = 1, MAX_RECORDS, SHARED_WITH, SIZE, GRID_FIELD, ARRAY_SIZE, SPARSE, ALIGNMENT };

static drx_node_id read_id(drx_front *front, uint32_t row)
{
    const drx_text *data = &front->runtime_data;
    const char *name = drx_rdat_string(data, drx_rdat_field(data, DRX_RDAT_NODE_IDS, row, ID_NAME));
    return (drx_node_id){drx_front_keep(front, (drx_span){name, (int)strlen(name)}),
                         drx_rdat_field(data, DRX_RDAT_NODE_IDS, row, ID_INDEX)};
}

static void read_sizes(const drx_text *data, uint32_t list, uint32_t sizes[3])
{
    for (uint32_t i = 0; i < 3; i++)
        sizes[i] = i < drx_rdat_length(data, list) ? drx_rdat_item(data, list, i) : 1;
}

static void read_node_attribute(drx_front *front, uint32_t row, drx_node_decl *node)
{
    const drx_text *data = &front->runtime_data;
    uint32_t value = drx_rdat_field(data, DRX_RDAT_NODE_ATTRIBUTES, row, ATTRIBUTE_VALUE);
    switch (drx_rdat_field(data, DRX_RDAT_NODE_ATTRIBUTES, row, ATTRIBUTE_KIND)) {
    case ID:
        node->id = read_id(front, value);
        break;
    case NUM_THREADS:
        read_sizes(data, value, node->group_size);
        break;
    case SHARE_INPUT_OF:
        node->shares_input_of = read_id(front, value);
        break;
    case GRID:
        read_sizes(data, value, node->grid);
        break;
    case MAX_RECURSION_DEPTH:
        node->max_recursion_depth = value;
        break;
    case TABLE_INDEX:
        node->local_arguments_index = value;
        break;
    case MAX_GRID:
        read_sizes(data, value, node->max_grid);
        break;
    default:
        break;
    }
}

/* A 16-bit offset, then 2 bits of count and 14 of type. */
static void read_grid_field(uint32_t value, drx_record_type *record)
{
    uint32_t component = value >> 18;
    record->grid_offset = value & 0xFFFF;
    record->grid_components = value >> 16 & 3;
    record->grid_component_bytes = component == COMPONENT_I16 || component == COMPONENT_U16 ? 2 : 4;
}

static void read_port_attribute(drx_front *front, uint32_t row, drx_output_decl *port)
{
    const drx_text *data = &front->runtime_data;
    uint32_t value = drx_rdat_field(data, DRX_RDAT_PORT_ATTRIBUTES, row, ATTRIBUTE_VALUE);
    switch (drx_rdat_field(data, DRX_RDAT_PORT_ATTRIBUTES, row, ATTRIBUTE_KIND)) {
    case TARGET:
        port->target = read_id(front, value);
        break;
    case MAX_RECORDS:
        port->max_records = value;
        break;
    case SHARED_WITH:
        port->shared_with = value;
        break;
    case SIZE:
        port->record.size = value;
        break;
    case GRID_FIELD:
        read_grid_field(value, &port->record);
        break;
    case ARRAY_SIZE:
        port->array_size = value;
        break;
    case SPARSE:
        port->sparse = value != 0;
        break;
    case ALIGNMENT:
        port->record.alignment = value;
        break;
    default:
        break;
    }
}

/* An input has some of an output's attributes. Gives the flags. */
static uint32_t read_port(drx_front *front, uint32_t row, drx_output_decl *port)
{
    const drx_text *data = &front->runtime_data;
    uint32_t flags = drx_rdat_field(data, DRX_RDAT_PORTS, row, PORT_FLAGS);
    uint32_t attributes = drx_rdat_field(data, DRX_RDAT_PORTS, row, PORT_ATTRIBUTES);
    *port = (drx_output_decl){.is_array = flags & IS_ARRAY, .shared_with = DRX_NO_INDEX};
    for (uint32_t i = 0; i < drx_rdat_length(data, attributes); i++)
        read_port_attribute(front, drx_rdat_item(data, attributes, i), port);
    port->record.tracked = flags & IS_TRACKED;
    port->array_size = port->is_array ? DRX_MAX(port->array_size, 1) : 1;
    port->sparse |= port->array_size == UINT32_MAX;
    port->max_records = port->shared_with == DRX_NO_INDEX ? DRX_MAX(port->max_records, 1) : 0;
    return flags;
}

static drx_status read_node(drx_front *front, uint32_t row, drx_node_decl *node)
{
    const drx_text *data = &front->runtime_data;
    uint32_t attributes = drx_rdat_field(data, DRX_RDAT_NODES, row, NODE_ATTRIBUTES);
    uint32_t inputs = drx_rdat_field(data, DRX_RDAT_NODES, row, NODE_INPUTS);
    uint32_t outputs = drx_rdat_field(data, DRX_RDAT_NODES, row, NODE_OUTPUTS);
    node->launch = (drx_node_launch)drx_rdat_field(data, DRX_RDAT_NODES, row, NODE_LAUNCH);
    node->groupshared_bytes = drx_rdat_field(data, DRX_RDAT_NODES, row, NODE_GROUPSHARED);
    for (uint32_t i = 0; i < drx_rdat_length(data, attributes); i++)
        read_node_attribute(front, drx_rdat_item(data, attributes, i), node);
    if (drx_rdat_length(data, inputs)) {
        drx_output_decl input;
        node->input_writable =
            read_port(front, drx_rdat_item(data, inputs, 0), &input) & IS_WRITABLE;
        node->input = input.record;
        node->max_input_records = node->launch == DRX_LAUNCH_COALESCING ? input.max_records : 1;
    }
    node->output_count = drx_rdat_length(data, outputs);
    drx_output_decl *made = drx_arena_alloc(front->arena, node->output_count, sizeof *made);
    if (!made)
        return drx_fail_memory();
    for (uint32_t i = 0; i < node->output_count; i++)
        read_port(front, drx_rdat_item(data, outputs, i), &made[i]);
    node->outputs = made;
    return DRX_OK;
}

/* The first port with a record type gives it its figures. */
static drx_status note_record(drx_front *front, drx_port *port)
{
    DRX_TRY(drx_record_of(front, port->parameter, &port->record));
    drx_record *record = &front->records.items[port->record];
    if (record->first_use)
        return DRX_OK;
    drx_record_type *type = &record->type;
    record->first_use = drx_first_token(front, port->parameter);
    *type = *port->type;
    type->name = drx_front_keep(front, record->canonical);
    type->alignment = DRX_MAX(type->alignment, 4);
    type->size = (uint32_t)drx_round_up(type->size, type->alignment);
    record->padded = type->alignment == 4 && type->size != port->type->size;
    return DRX_OK;
}

static drx_status name_ports(drx_front *front, drx_found_node *node)
{
    drx_node_decl *decl = &node->decl;
    node->ports = drx_arena_alloc(&front->scratch, decl->output_count + 1, sizeof *node->ports);
    if (!node->ports)
        return drx_fail_memory();
    DRX_SYNTAX_CHILDREN (parameter, node->function) {
        drx_span record;
        const drx_node_object *object = drx_node_object_of(drx_type_of(parameter), &record);
        if (!object || !drx_syntax_is(parameter, "ParmVarDecl"))
            continue;
        const drx_token *name = drx_name_token(front, parameter);
        uint32_t index = node->port_count - decl->has_input;
        bool is_input = object->role == DRX_ROLE_INPUT;
        if (is_input ? decl->has_input : index == decl->output_count)
            return drx_front_refuse(
                front, name, "DXC does not describe this parameter of node '%s'", decl->function);
        drx_port *port = &node->ports[node->port_count++];
        *port = (drx_port){.parameter = parameter, .object = object, .type = &decl->input};
        decl->has_input |= is_input;
        if (!is_input) {
            drx_output_decl *output = (drx_output_decl *)&decl->outputs[index];
            bool is_named = drx_is_word_letter(*name->start);
            output->name = is_named ? drx_front_keep(front, drx_token_span(name)) : "";
            output->place = drx_front_place(front, name);
            output->target.name = output->target.name ? output->target.name : output->name;
            port->type = &output->record;
        }
        if (object->has_record)
            DRX_TRY(note_record(front, port));
    }
    return DRX_OK;
}

/* Linking relies on each output's name, and on the index of the one whose budget it shares. */
static drx_status check_outputs(drx_front *front, const drx_found_node *node)
{
    const drx_node_decl *decl = &node->decl;
    bool agree = node->port_count - decl->has_input == decl->output_count;
    for (uint32_t i = 0; agree && i < decl->output_count; i++)
        agree = decl->outputs[i].shared_with == DRX_NO_INDEX ||
                decl->outputs[i].shared_with < decl->output_count;
    if (agree)
        return DRX_OK;
    return drx_front_refuse(front, drx_name_token(front, node->function),
                            "DXC describes an output that node '%s' does not have", decl->function);
}

static drx_status add_node(drx_front *front, const drx_syntax *function, uint32_t row)
{
    const drx_text *data = &front->runtime_data;
    const drx_token *name = drx_name_token(front, function);
    if (!DRX_PUSH(front->nodes, (drx_found_node){.function = function}))
        return drx_fail_memory();
    drx_found_node *node = &front->nodes.items[front->nodes.count - 1];
    drx_node_decl *decl = &node->decl;
    *decl = (drx_node_decl){
        .function = drx_front_keep(front, drx_token_span(name)),
        .place = drx_front_place(front, name),
        .is_entry = drx_rdat_field(data, DRX_RDAT_FUNCTIONS, row, FUNCTION_FLAGS) & IS_ENTRY,
        .group_size = {1, 1, 1},
        .local_arguments_index = DRX_NO_INDEX,
        .max_input_records = 1,
    };
    decl->id.name = decl->function;
    DRX_TRY(read_node(front, drx_rdat_field(data, DRX_RDAT_FUNCTIONS, row, FUNCTION_NODE), decl));
    if (decl->launch < DRX_LAUNCH_BROADCASTING || decl->launch > DRX_LAUNCH_THREAD)
        return drx_front_refuse(front, name,
                                "node '%s' is not a broadcasting, coalescing or thread node",
                                decl->function);
    DRX_TRY(name_ports(front, node));
    return check_outputs(front, node);
}

/* The rows are mostly in the source's order, so the search starts at the last one found. */
static bool find_row(const drx_text *data, const drx_token *name, uint32_t *row)
{
    uint32_t rows = drx_rdat_rows(data, DRX_RDAT_FUNCTIONS);
    for (uint32_t i = 0; i < rows; i++, *row = (*row + 1) % rows) {
        uint32_t string = drx_rdat_field(data, DRX_RDAT_FUNCTIONS, *row, FUNCTION_NAME);
        if (drx_rdat_field(data, DRX_RDAT_FUNCTIONS, *row, FUNCTION_KIND) == KIND_NODE &&
            drx_token_is(name, drx_rdat_string(data, string)))
            return true;
    }
    return false;
}

static bool is_defined_entry(const drx_syntax *node)
{
    return drx_syntax_is(node, "FunctionDecl") && drx_syntax_child(node, "CompoundStmt") &&
           drx_syntax_child(node, "HLSLShaderAttr");
}

drx_status drx_find_nodes(drx_front *front)
{
    /* The ports point into the nodes, which therefore must not move. */
    uint32_t row = 0, count = 0;
    for (; row < drx_rdat_rows(&front->runtime_data, DRX_RDAT_FUNCTIONS); row++)
        count += drx_rdat_field(&front->runtime_data, DRX_RDAT_FUNCTIONS, row, FUNCTION_KIND) ==
                 KIND_NODE;
    if (!DRX_RESERVE(front->nodes, count))
        return drx_fail_memory();
    row = 0;
    for (size_t i = 0; i < front->tree.count && front->nodes.count < count; i++) {
        const drx_syntax *node = &front->tree.items[i];
        if (is_defined_entry(node) &&
            find_row(&front->runtime_data, drx_name_token(front, node), &row))
            DRX_TRY(add_node(front, node, row));
    }
    if (front->nodes.count == count)
        return DRX_OK;
    return drx_fail(DRX_UNSUPPORTED,
                    "%s: only %zu of its %" PRIu32 " nodes are in DXC's syntax tree", front->name,
                    front->nodes.count, count);
}
