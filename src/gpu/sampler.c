#include "gpu/sampler.h"

#include "base/desc.h"
#include "base/text.h"
#include "gpu/format.h"

#include <math.h>

typedef struct named {
    const char *name;
    uint32_t value;
} named;

#define NAMED(prefix, name) {#name, DRX_##prefix##_##name}

static const named filters[] = {
    NAMED(FILTER, MIN_MAG_MIP_POINT),
    NAMED(FILTER, MIN_MAG_POINT_MIP_LINEAR),
    NAMED(FILTER, MIN_POINT_MAG_LINEAR_MIP_POINT),
    NAMED(FILTER, MIN_POINT_MAG_MIP_LINEAR),
    NAMED(FILTER, MIN_LINEAR_MAG_MIP_POINT),
    NAMED(FILTER, MIN_LINEAR_MAG_POINT_MIP_LINEAR),
    NAMED(FILTER, MIN_MAG_LINEAR_MIP_POINT),
    NAMED(FILTER, MIN_MAG_MIP_LINEAR),
    NAMED(FILTER, MIN_MAG_ANISOTROPIC_MIP_POINT),
    NAMED(FILTER, ANISOTROPIC),
};

static const named addresses[] = {NAMED(ADDRESS, WRAP), NAMED(ADDRESS, MIRROR),
                                  NAMED(ADDRESS, CLAMP), NAMED(ADDRESS, BORDER),
                                  NAMED(ADDRESS, MIRROR_ONCE)};

static const named comparisons[] = {NAMED(COMPARISON, NEVER),         NAMED(COMPARISON, LESS),
                                    NAMED(COMPARISON, EQUAL),         NAMED(COMPARISON, LESS_EQUAL),
                                    NAMED(COMPARISON, GREATER),       NAMED(COMPARISON, NOT_EQUAL),
                                    NAMED(COMPARISON, GREATER_EQUAL), NAMED(COMPARISON, ALWAYS)};

static const char *without_prefixes(const char *name, const char *const *prefixes)
{
    name = drx_skip_prefix_nocase(drx_skip_prefix_nocase(name, "D3D11_"), "D3D12_");
    for (; *prefixes; prefixes++)
        name = drx_skip_prefix_nocase(name, *prefixes);
    return name;
}

static drx_status find(const char *name, const char *bare, const char *what, const named *names,
                       size_t count, uint32_t *value)
{
    for (size_t i = 0; i < count; i++) {
        *value = names[i].value;
        if (drx_equal_nocase(bare, names[i].name))
            return DRX_OK;
    }
    drx_text all = {0};
    for (size_t i = 0; i < count; i++)
        drx_text_printf(&all, "%s%s", i ? ", " : "", names[i].name);
    drx_error_set("'%s' is no %s; the names are %s%s", name, what, drx_text_string(&all),
                  names == filters ? ", each also after COMPARISON_, MINIMUM_ or MAXIMUM_" : "");
    drx_text_free(&all);
    return DRX_INVALID_ARGUMENT;
}

drx_status drx_filter_find(const char *name, drx_filter *out)
{
    static const named reductions[] = {{"COMPARISON_", DRX_FILTER_COMPARISON_MIN_MAG_MIP_POINT},
                                       {"MINIMUM_", DRX_FILTER_MINIMUM_MIN_MAG_MIP_POINT},
                                       {"MAXIMUM_", DRX_FILTER_MAXIMUM_MIN_MAG_MIP_POINT}};
    DRX_REQUIRE(name);
    DRX_REQUIRE(out);
    const char *bare = without_prefixes(name, DRX_STRINGS("FILTER_"));
    uint32_t reduction = 0, value = 0;
    for (size_t i = 0; !reduction && i < DRX_COUNT(reductions); i++) {
        const char *rest = drx_skip_prefix_nocase(bare, reductions[i].name);
        reduction = rest != bare ? reductions[i].value : 0;
        bare = rest;
    }
    DRX_TRY(find(name, bare, "filter", filters, DRX_COUNT(filters), &value));
    *out = (drx_filter)(reduction | value);
    return DRX_OK;
}

drx_status drx_address_find(const char *name, drx_address *out)
{
    DRX_REQUIRE(name);
    DRX_REQUIRE(out);
    uint32_t value = 0;
    DRX_TRY(find(name, without_prefixes(name, DRX_STRINGS("TEXTURE_", "ADDRESS_", "MODE_")),
                 "address mode", addresses, DRX_COUNT(addresses), &value));
    *out = (drx_address)value;
    return DRX_OK;
}

drx_status drx_comparison_find(const char *name, drx_comparison *out)
{
    DRX_REQUIRE(name);
    DRX_REQUIRE(out);
    uint32_t value = 0;
    DRX_TRY(find(name, without_prefixes(name, DRX_STRINGS("COMPARISON_", "FUNC_")), "comparison",
                 comparisons, DRX_COUNT(comparisons), &value));
    *out = (drx_comparison)value;
    return DRX_OK;
}

static drx_status lacks(const char *what, const char *feature)
{
    return drx_fail(DRX_UNSUPPORTED, "%s needs %s, which the device lacks", what, feature);
}

static drx_status set_filter(const drx_adapter *adapter, const drx_sampler_desc *desc,
                             VkSamplerCreateInfo *info)
{
    uint32_t filter = desc->filter;
    bool known = false;
    for (size_t i = 0; i < DRX_COUNT(filters); i++)
        known |= filters[i].value == (filter & ~(uint32_t)DRX_FILTER_REDUCTION_BITS);
    if (!known)
        return drx_fail(DRX_INVALID_ARGUMENT, "filter %#" PRIx32 " is no drx_filter", filter);
    if (desc->max_anisotropy > 16)
        return drx_fail(DRX_INVALID_ARGUMENT, "max_anisotropy %" PRIu32 " exceeds 16",
                        desc->max_anisotropy);
    info->minFilter = filter & DRX_FILTER_MIN_BIT ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    info->magFilter = filter & DRX_FILTER_MAG_BIT ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    info->mipmapMode = filter & DRX_FILTER_MIP_BIT ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                   : VK_SAMPLER_MIPMAP_MODE_NEAREST;
    info->anisotropyEnable = (filter & DRX_FILTER_ANISOTROPIC_BIT) != 0;
    info->maxAnisotropy = fminf(desc->max_anisotropy ? (float)desc->max_anisotropy : 16,
                                adapter->properties.limits.maxSamplerAnisotropy);
    if (info->anisotropyEnable && !adapter->features.base.features.samplerAnisotropy)
        return lacks("an ANISOTROPIC filter", "samplerAnisotropy");
    if (filter >= DRX_FILTER_MINIMUM_MIN_MAG_MIP_POINT &&
        !adapter->features.v12.samplerFilterMinmax)
        return lacks("a MINIMUM or MAXIMUM filter", "samplerFilterMinmax");

    info->compareEnable = drx_filter_compares(desc->filter);
    if ((unsigned)desc->comparison > DRX_COMPARISON_ALWAYS)
        return drx_fail(DRX_INVALID_ARGUMENT, "comparison %d is no drx_comparison",
                        (int)desc->comparison);
    if (!info->compareEnable != !desc->comparison)
        return drx_fail(DRX_INVALID_ARGUMENT, "give a COMPARISON filter and a comparison together");
    if (desc->comparison) /* the two APIs list them in one order */
        info->compareOp = (VkCompareOp)(desc->comparison - DRX_COMPARISON_NEVER);
    return DRX_OK;
}

static drx_status set_border(const drx_adapter *adapter, const float color[4],
                             VkSamplerCreateInfo *info)
{
    bool grey = color[0] == color[1] && color[1] == color[2];
    if (grey && color[0] == 0 && color[3] == 0)
        info->borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    else if (grey && color[0] == 0 && color[3] == 1)
        info->borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK;
    else if (grey && color[0] == 1 && color[3] == 1)
        info->borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    else if (adapter->features.border.customBorderColorWithoutFormat)
        info->borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
    else
        return lacks("a border that is not black, white or clear",
                     "customBorderColorWithoutFormat");
    return DRX_OK;
}

static drx_status set_addresses(const drx_adapter *adapter, const drx_sampler_desc *desc,
                                VkSamplerCreateInfo *info)
{
    VkSamplerAddressMode *modes[] = {&info->addressModeU, &info->addressModeV, &info->addressModeW};
    drx_address first = desc->address[0] ? desc->address[0] : DRX_ADDRESS_CLAMP;
    for (size_t i = 0; i < 3; i++) {
        drx_address address = desc->address[i] ? desc->address[i] : first;
        if ((unsigned)address > DRX_ADDRESS_MIRROR_ONCE)
            return drx_fail(DRX_INVALID_ARGUMENT, "address %d is no drx_address", (int)address);
        if (address == DRX_ADDRESS_MIRROR_ONCE && !adapter->features.v12.samplerMirrorClampToEdge)
            return lacks("MIRROR_ONCE", "samplerMirrorClampToEdge");
        if (address == DRX_ADDRESS_BORDER)
            DRX_TRY(set_border(adapter, desc->border_color, info));
        *modes[i] = (VkSamplerAddressMode)(address - DRX_ADDRESS_WRAP); /* one order, again */
    }
    return DRX_OK;
}

static drx_status set_lods(const drx_adapter *adapter, const drx_sampler_desc *desc,
                           VkSamplerCreateInfo *info)
{
    bool limited = desc->max_lod != 0 || (desc->flags & DRX_SAMPLER_MAX_LOD);
    float bias_limit = adapter->properties.limits.maxSamplerLodBias;
    if (isnan(desc->min_lod) || (limited && !(desc->min_lod <= desc->max_lod)))
        return drx_fail(DRX_INVALID_ARGUMENT, "min_lod %g must not exceed max_lod %g",
                        (double)desc->min_lod, (double)desc->max_lod);
    if (!(fabsf(desc->mip_lod_bias) <= bias_limit))
        return drx_fail(DRX_UNSUPPORTED,
                        "mip_lod_bias %g exceeds the device's limit of %g (maxSamplerLodBias)",
                        (double)desc->mip_lod_bias, (double)bias_limit);
    info->mipLodBias = desc->mip_lod_bias;
    info->minLod = fminf(desc->min_lod, VK_LOD_CLAMP_NONE);
    info->maxLod = limited ? fminf(desc->max_lod, VK_LOD_CLAMP_NONE) : VK_LOD_CLAMP_NONE;
    return DRX_OK;
}

static drx_status create_handle(drx_sampler *sampler, const drx_sampler_desc *desc)
{
    drx_device *device = sampler->object.device;
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    DRX_TRY(drx_check_flags("flags", desc->flags, DRX_SAMPLER_MAX_LOD));
    DRX_TRY(set_filter(device->adapter, desc, &info));
    DRX_TRY(set_addresses(device->adapter, desc, &info));
    DRX_TRY(set_lods(device->adapter, desc, &info));
    const VkSamplerReductionModeCreateInfo reduction = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
        .reductionMode = desc->filter >= DRX_FILTER_MAXIMUM_MIN_MAG_MIP_POINT
                             ? VK_SAMPLER_REDUCTION_MODE_MAX
                             : VK_SAMPLER_REDUCTION_MODE_MIN};
    if (desc->filter >= DRX_FILTER_MINIMUM_MIN_MAG_MIP_POINT)
        info.pNext = &reduction;
    const float *color = desc->border_color;
    const VkSamplerCustomBorderColorCreateInfoEXT border = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
        .pNext = info.pNext,
        .customBorderColor.float32 = {color[0], color[1], color[2], color[3]}};
    if (info.borderColor == VK_BORDER_COLOR_FLOAT_CUSTOM_EXT)
        info.pNext = &border;
    sampler->compares = info.compareEnable;
    if (desc->filter & (DRX_FILTER_MIN_BIT | DRX_FILTER_MAG_BIT | DRX_FILTER_MIP_BIT))
        sampler->filtering = desc->filter >= DRX_FILTER_MINIMUM_MIN_MAG_MIP_POINT
                                 ? DRX_FILTERING_MIN_MAX
                                 : DRX_FILTERING_LINEAR;
    VkSampler handle;
    DRX_TRY(drx_vk(device->vk.CreateSampler(device->handle, &info, NULL, &handle), "creating it"));
    sampler->handle = handle;
    return DRX_OK;
}

static void destroy(drx_object *object)
{
    drx_device *device = object->device;
    drx_sampler *sampler = (drx_sampler *)object, *unfiltered = atomic_load(&sampler->unfiltered);
    if (unfiltered)
        drx_object_release(&unfiltered->object);
    device->vk.DestroySampler(device->handle, sampler->handle, NULL);
}

drx_status drx_sampler_allocate(drx_device *device, const drx_sampler_desc *desc, drx_sampler **out)
{
    drx_sampler *sampler = drx_object_new(sizeof *sampler, device, destroy);
    if (!sampler)
        return DRX_OUT_OF_MEMORY;
    sampler->desc = *desc;
    drx_status status = create_handle(sampler, desc);
    if (status != DRX_OK) {
        drx_object_release(&sampler->object);
        return drx_annotate(status, "sampler");
    }
    *out = sampler;
    return DRX_OK;
}

drx_status drx_sampler_unfiltered(drx_sampler *sampler, VkSampler *out)
{
    if (!atomic_load(&sampler->unfiltered)) {
        drx_sampler_desc desc = sampler->desc;
        desc.filter = DRX_FILTER_MIN_MAG_MIP_POINT;
        drx_sampler *made, *none = NULL;
        DRX_TRY(drx_sampler_allocate(sampler->object.device, &desc, &made));
        if (!atomic_compare_exchange_strong(&sampler->unfiltered, &none, made))
            drx_object_release(&made->object); /* another thread was sooner */
    }
    *out = atomic_load(&sampler->unfiltered)->handle;
    return DRX_OK;
}

drx_status drx_sampler_create(drx_device *device, const drx_sampler_desc *desc, drx_sampler **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_TRY(drx_device_check(device));
    drx_sampler_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_sampler_desc, &wanted, desc));
    drx_sampler *sampler;
    DRX_TRY(drx_sampler_allocate(device, &wanted, &sampler));
    *out = drx_handle_open(&sampler->object);
    return DRX_OK;
}

void drx_sampler_release(drx_sampler *sampler)
{
    drx_handle_release((drx_object *)sampler);
}
