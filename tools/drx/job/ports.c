#include "job/ports.h"

#include <stdlib.h>
#include <string.h>

static int compare_ports(const void *a, const void *b)
{
    return strcmp((*(const struct port *const *)a)->name, (*(const struct port *const *)b)->name);
}

struct ports ports_indexed(struct ports ports)
{
    ports.by_name = (const struct port **)pool_alloc(ports.count, sizeof(struct port *));
    for (uint32_t i = 0; i < ports.count; i++)
        ports.by_name[i] = &ports.items[i];
    qsort((void *)ports.by_name, ports.count, sizeof(struct port *), compare_ports);
    return ports;
}

const struct port *ports_find(const struct ports *ports, const char *name)
{
    const struct port *wanted = &(struct port){.name = name};
    const struct port *const *found =
        (const struct port *const *)bsearch((const void *)&wanted, (const void *)ports->by_name,
                                            ports->count, sizeof(struct port *), compare_ports);
    return found && (*found)->tensor ? *found : NULL;
}

const char *ports_names(const struct ports *ports, uint32_t first, uint32_t end)
{
    const char *names = "";
    for (uint32_t i = first; i < end; i++)
        if (ports->items[i].tensor)
            names = list_some(names, ports->items[i].name);
    return *names ? names : "none";
}
