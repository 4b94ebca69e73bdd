#include "gpu/instance.h"

#include "base/log.h"
#include "base/os.h"

#include <string.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

static drx_status load_entry(const char *path, const char *name, PFN_vkGetInstanceProcAddr *entry)
{
    void *library;
    DRX_TRY(drx_os_library_open(path, &library));
    *entry = (PFN_vkGetInstanceProcAddr)drx_os_library_function(library, name);
    return *entry ? DRX_OK : drx_fail(DRX_NOT_FOUND, "'%s' has no %s", path, name);
}

static drx_status load_lavapipe(PFN_vkGetInstanceProcAddr *entry)
{
    drx_text path = {0};
    drx_status status = drx_os_bundled_path("libvulkan_lvp.so", &path);
    if (status == DRX_OK)
        status = load_entry(path.data, "vk_icdGetInstanceProcAddr", entry);
    drx_text_free(&path);
    return status;
}

/* Layer 1.4.341 takes a shader that only asks a storage image's size for a change of its layout,
 * which no dispatch can make. */
static bool is_false_hazard(const char *message)
{
    return strstr(message, "VK_SHADER_STAGE_COMPUTE_BIT writes to VkImageView") &&
           strstr(message, "but layout transition does");
}

static VKAPI_ATTR VkBool32 VKAPI_CALL log_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                                  const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                  void *user)
{
    (void)severity;
    (void)types;
    (void)user;
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    bool is_note = strcmp(id, "WARNING-Setting-Limit-Adjusted") == 0;
    drx_log(is_note || is_false_hazard(data->pMessage) ? DRX_LOG_DEBUG : DRX_LOG_ERROR,
            "Vulkan validation: %s: %s", id, data->pMessage);
    return VK_FALSE;
}

static drx_status create_messenger(drx_instance *instance)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = log_message,
    };
    VkDebugUtilsMessengerEXT messenger;
    DRX_TRY(
        drx_vk(instance->vk.CreateDebugUtilsMessengerEXT(instance->handle, &info, NULL, &messenger),
               "turning validation on"));
    instance->messenger = messenger;
    return DRX_OK;
}

/* `driver` is NULL for the system's. */
static drx_status create_handle(drx_instance *instance, PFN_vkGetInstanceProcAddr driver,
                                bool validate)
{
    const char *extensions[3];
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "Directrix",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .ppEnabledExtensionNames = extensions,
    };

    const VkDirectDriverLoadingListLUNARG only_driver = {
        .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
        .mode = VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG,
        .driverCount = 1,
        .pDrivers = &(VkDirectDriverLoadingInfoLUNARG){
            .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG,
            .pfnGetInstanceProcAddr = driver}};
    if (driver) {
        extensions[info.enabledExtensionCount++] = VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME;
        info.pNext = &only_driver;
    }

    static const char *const layer = VALIDATION_LAYER;
    static const VkBool32 on = VK_TRUE, off = VK_FALSE;
    static const VkLayerSettingEXT settings[] = {
        /* False hazards would use up the limit, and hide true ones. */
        {VALIDATION_LAYER, "enable_message_limit", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off},
        {VALIDATION_LAYER, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        /* Without this, synchronisation checks overlook what shaders read and write. */
        {VALIDATION_LAYER, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1,
         &on},
    };
    const VkLayerSettingsCreateInfoEXT checks = {
        .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
        .pNext = info.pNext,
        .settingCount = DRX_COUNT(settings),
        .pSettings = settings,
    };
    /* The loader itself has this one. It carries labels, and the layer's messages. */
    extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (validate) {
        extensions[info.enabledExtensionCount++] = VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.pNext = &checks;
    }

    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->vk.GetInstanceProcAddr(NULL, "vkCreateInstance");
    VkInstance handle;
    DRX_TRY(drx_vk(create(&info, NULL, &handle), "starting Vulkan"));
    instance->handle = handle;
    return DRX_OK;
}

static void load_functions(drx_instance *instance)
{
    drx_instance_functions *vk = &instance->vk;
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetInstanceProcAddr(instance->handle, "vk" #name);
    DRX_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

drx_status drx_instance_open(drx_instance *instance, drx_drivers drivers, bool validate)
{
    *instance = (drx_instance){0};
    drx_instance_functions *vk = &instance->vk;
    PFN_vkGetInstanceProcAddr driver = NULL;
    DRX_TRY(load_entry("libvulkan.so.1", "vkGetInstanceProcAddr", &vk->GetInstanceProcAddr));
    if (drivers == DRX_DRIVERS_BUNDLED)
        DRX_TRY(load_lavapipe(&driver));
    DRX_TRY(create_handle(instance, driver, validate));
    load_functions(instance);
    instance->gpu_assisted = validate && drx_os_env("VK_LAYER_GPUAV_ENABLE");
    return validate ? create_messenger(instance) : DRX_OK;
}

drx_status drx_instance_borrow(drx_instance *instance, PFN_vkGetInstanceProcAddr entry,
                               VkInstance handle)
{
    *instance = (drx_instance){.handle = handle, .vk.GetInstanceProcAddr = entry, .borrowed = true};
    load_functions(instance);
    if (!instance->vk.GetPhysicalDeviceFeatures2)
        return drx_fail(DRX_UNSUPPORTED, "the instance lacks vkGetPhysicalDeviceFeatures2; create "
                                         "it with an apiVersion of 1.3 or later");
    return DRX_OK;
}

void drx_instance_close(drx_instance *instance)
{
    if (instance->messenger)
        instance->vk.DestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle && !instance->borrowed)
        instance->vk.DestroyInstance(instance->handle, NULL);
    *instance = (drx_instance){0};
}
