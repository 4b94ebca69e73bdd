/* Names a record's members. The header's own names come first, so that made-up ones give way. */
#include "dialects/source.h"

struct namer {
    const struct source *source;
    struct scope *names;
    enum target target;
    unsigned units, paddings;
};

static const char *claim(const struct namer *namer, const char *name)
{
    return scope_claim_member(namer->names, &namer->source->language->naming, name, NULL);
}

static const char *claim_accessor(const struct namer *namer, const char *template, const char *name)
{
    const struct naming *naming = &namer->source->language->naming;
    if (!template)
        return NULL;
    return scope_claim_member(namer->names, naming, fill(template, name),
                              naming->accessors_are_global ? &namer->source->globals : NULL);
}

static struct plan *promoted(const struct namer *namer, const struct member *member)
{
    return member->anonymous && namer->source->language->rules.promotes_anonymous
               ? &member->anonymous->plans[namer->target]
               : NULL;
}

static void name_fields(const struct namer *namer, struct plan *plan)
{
    plan->names = namer->names;
    EACH_MEMBER (member, plan) {
        if (member->field && member->field->name)
            member->name = claim(namer, member->field->name);
        if (promoted(namer, member))
            name_fields(namer, promoted(namer, member));
        for (size_t i = 0; i < member->bitfield_count; i++) {
            struct bitfield *bits = &member->bitfields[i];
            if (bits->field->name)
                bits->name = claim_accessor(namer, "%1", bits->field->name);
        }
    }
}

static void name_accessors(const struct namer *namer, struct member *member, const char *name)
{
    const struct naming *naming = &namer->source->language->naming;
    if (member->kind == MEMBER_BYTES) {
        member->getter = claim_accessor(namer, "Get%1", name);
        member->setter = claim_accessor(namer, naming->setter, name);
    }
    for (size_t i = 0; i < member->bitfield_count; i++) {
        struct bitfield *bits = &member->bitfields[i];
        if (bits->name) {
            bits->getter = claim_accessor(namer, naming->getter, bits->field->name);
            bits->setter = claim_accessor(namer, naming->setter, bits->field->name);
        }
    }
}

static void name_the_rest(struct namer *namer, struct plan *plan)
{
    const struct naming *naming = &namer->source->language->naming;
    unsigned anonymous = 0;
    EACH_MEMBER (member, plan) {
        const char *name = member->field ? member->field->name : NULL;
        if (member->kind == MEMBER_UNIT) {
            member->name = claim(namer, pool_format("%s%u", naming->unit, namer->units++));
        } else if (member->kind == MEMBER_PADDING) {
            member->name = claim(namer, pool_format("%s%u", naming->padding, namer->paddings++));
        } else if (!name) {
            name = ++anonymous == 1 ? "Anonymous" : pool_format("Anonymous%u", anonymous);
            member->name = claim(namer, name);
        }
        name_accessors(namer, member, name);
        if (promoted(namer, member))
            name_the_rest(namer, promoted(namer, member));
    }
}

void shape_name_members(struct source *source, struct shape *shape)
{
    EACH_TARGET (t, shape->targets) {
        struct namer namer = {source, pool_alloc(1, sizeof(struct scope)), t, 0, 0};
        if (source->language->naming.members_avoid_record)
            claim(&namer, shape->record->name);
        name_fields(&namer, &shape->plans[t]);
        name_the_rest(&namer, &shape->plans[t]);
    }
}
