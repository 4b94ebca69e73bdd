#include "gpu/device.h"

#include "base/desc.h"
#include "gpu/handles.h"

#include <directrix/vulkan.h>

#include <string.h>

/* Every device binds a storage buffer of twice the maximum. */
enum { DEFAULT_PRINT_BYTES = 1 << 20, MAX_PRINT_BYTES = 64 << 20 };

static void load_functions(drx_device *device)
{
    PFN_vkGetDeviceProcAddr load = device->instance.vk.GetDeviceProcAddr;
#define LOAD(name) device->vk.name = (PFN_vk##name)load(device->handle, "vk" #name);
    DRX_DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}

static drx_status create_handle(drx_device *device)
{
    drx_adapter *adapter = device->adapter;
    const char *extensions[DRX_EXTENSIONS];
    const VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = adapter->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(const float){1},
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = drx_features_link(&adapter->features),
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = drx_adapter_extensions(adapter, extensions),
        .ppEnabledExtensionNames = extensions,
    };
    const drx_instance_functions *vk = &device->instance.vk;
    VkDevice handle;
    DRX_TRY(drx_vk(vk->CreateDevice(adapter->handle, &info, NULL, &handle), "opening the device"));
    device->handle = handle;
    load_functions(device);
    device->vk.GetDeviceQueue(handle, adapter->queue_family, 0, &device->queue.handle);
    return DRX_OK;
}

static drx_status create_allocator(drx_device *device)
{
    const VmaVulkanFunctions functions = {
        .vkGetInstanceProcAddr = device->instance.vk.GetInstanceProcAddr,
        .vkGetDeviceProcAddr = device->instance.vk.GetDeviceProcAddr,
    };
    const VmaAllocatorCreateInfo info = {
        .flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
        .physicalDevice = device->adapter->handle,
        .device = device->handle,
        /* A heap's first block is an eighth of this, and even the smallest job waits for the
         * driver to clear or pin one of each. */
        .preferredLargeHeapBlockSize = 64 << 20,
        .pVulkanFunctions = &functions,
        .instance = device->instance.handle,
        .vulkanApiVersion = VK_API_VERSION_1_3,
    };
    return drx_vk(vmaCreateAllocator(&info, &device->allocator), "creating the allocator");
}

static bool is_on(const drx_device_desc *desc, uint32_t flag, const char *variable)
{
    const char *value = drx_os_env(variable);
    return (desc->flags & flag) || (value && strcmp(value, "0") != 0);
}

static drx_status open_device(drx_device *device, const drx_device_desc *desc)
{
    bool named = desc->adapter && *desc->adapter;
    const char *choice = named ? desc->adapter : drx_os_env("DRX_DEVICE");
    drx_status status = drx_adapter_choose(choice, is_on(desc, DRX_DEVICE_VALIDATE, "DRX_VALIDATE"),
                                           &device->instance, &device->adapter);
    if (status != DRX_OK)
        return choice && !named ? drx_annotate(status, "DRX_DEVICE") : status;
    drx_adapter *adapter = device->adapter;
    if (is_on(desc, DRX_DEVICE_DEPTH_TEXTURES, "DRX_DEPTH_TEXTURES"))
        DRX_TRY(drx_adapter_use_family(&device->instance, adapter, adapter->full_family));
    DRX_TRY(create_handle(device));
    DRX_TRY(create_allocator(device));
    return drx_queue_open(device);
}

static drx_status new_device(uint64_t timeout_ns, uint64_t print_bytes, drx_device **out)
{
    if (print_bytes > MAX_PRINT_BYTES)
        return drx_fail(DRX_INVALID_ARGUMENT, "print_bytes %" PRIu64 " exceeds the limit of %d",
                        print_bytes, MAX_PRINT_BYTES);
    drx_device *device = DRX_NEW(drx_device);
    if (!device)
        return drx_fail_memory();
    atomic_init(&device->handles, 1);
    drx_mutex_init(&device->buffers_mutex);
    drx_mutex_init(&device->recent_kernels.mutex);
    drx_mutex_init(&device->tuning.mutex);
    device->timeout_ns = timeout_ns ? timeout_ns : DRX_FOREVER;
    device->print_words =
        (uint32_t)drx_ceil_div(print_bytes ? print_bytes : DEFAULT_PRINT_BYTES, sizeof(uint32_t));
    *out = device;
    return DRX_OK;
}

drx_status drx_device_create(const drx_device_desc *desc, drx_device **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    drx_device_desc options;
    DRX_TRY(DRX_DESC_READ(drx_device_desc, &options, desc));
    DRX_TRY(drx_check_flags("drx_device_desc.flags", options.flags,
                            DRX_DEVICE_VALIDATE | DRX_DEVICE_DEPTH_TEXTURES));
    drx_device *device;
    DRX_TRY(new_device(options.timeout_ns, options.print_bytes, &device));
    drx_status status = open_device(device, &options);
    if (status == DRX_OK)
        *out = device;
    else
        drx_device_release(device);
    return status;
}

static drx_status borrow_device(drx_device *device, const drx_vulkan_device_desc *desc)
{
    drx_instance *instance = &device->instance;
    DRX_TRY(drx_instance_borrow(instance, desc->get_instance_proc_addr, desc->instance));
    device->adapter = DRX_NEW(drx_adapter);
    if (!device->adapter)
        return drx_fail_memory();
    DRX_TRY(drx_adapter_describe(instance, desc->physical_device, device->adapter));
    DRX_TRY(drx_adapter_check_usable(device->adapter));
    DRX_TRY(drx_adapter_use_family(instance, device->adapter, desc->queue_family));
    DRX_TRY(drx_adapter_restrict(instance, device->adapter, desc->enabled));
    device->handle = desc->device;
    load_functions(device);
    if (!device->vk.CmdPipelineBarrier2)
        return drx_fail(DRX_UNSUPPORTED, "the VkDevice lacks vkCmdPipelineBarrier2; create its "
                                         "instance with an apiVersion of 1.3 or later");
    device->queue.handle = desc->queue;
    device->queue.lock = desc->lock_queue;
    device->queue.unlock = desc->unlock_queue;
    device->queue.lock_user = desc->queue_user;
    DRX_TRY(create_allocator(device));
    return drx_queue_open(device);
}

drx_status drx_vulkan_device_create(const drx_vulkan_device_desc *desc, drx_device **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(desc);
    drx_vulkan_device_desc given;
    DRX_TRY(DRX_DESC_READ(drx_vulkan_device_desc, &given, desc));
    desc = &given;
    DRX_REQUIRE(desc->get_instance_proc_addr);
    DRX_REQUIRE(desc->instance);
    DRX_REQUIRE(desc->physical_device);
    DRX_REQUIRE(desc->device);
    DRX_REQUIRE(desc->queue);
    DRX_REQUIRE(desc->enabled);
    if (!desc->lock_queue != !desc->unlock_queue)
        return drx_fail(DRX_INVALID_ARGUMENT, "give both lock_queue and unlock_queue, or neither");
    drx_device *device;
    DRX_TRY(new_device(desc->timeout_ns, desc->print_bytes, &device));
    drx_status status = borrow_device(device, desc);
    if (status == DRX_OK)
        *out = device;
    else
        drx_device_release(device);
    return status;
}

drx_device *drx_device_share(drx_device *device)
{
    atomic_fetch_add_explicit(&device->handles, 1, memory_order_relaxed);
    return device;
}

drx_status drx_device_result(drx_device *device, VkResult result, const char *action)
{
    if (result == VK_ERROR_DEVICE_LOST)
        atomic_store(&device->lost, true);
    return drx_vk(result, action);
}

drx_status drx_device_check(const drx_device *device)
{
    if (atomic_load(&device->lost))
        return drx_fail(DRX_DEVICE_LOST, "the device was lost; a shader may have faulted or run "
                                         "too long. Release its objects and open it again");
    return DRX_OK;
}

drx_attachment *drx_device_tuning(drx_device *device)
{
    return &device->tuning;
}

void drx_device_release(drx_device *device)
{
    if (!device || atomic_fetch_sub(&device->handles, 1) != 1)
        return;
    drx_queue_close(device);
    drx_recent_kernels_close(&device->recent_kernels);
    if (device->allocator)
        vmaDestroyAllocator(device->allocator);
    if (device->handle && !device->instance.borrowed)
        device->vk.DestroyDevice(device->handle, NULL);
    drx_instance_close(&device->instance);
    drx_free(device->adapter);
    if (device->tuning.data)
        device->tuning.release(device->tuning.data);
    drx_mutex_destroy(&device->tuning.mutex);
    drx_mutex_destroy(&device->buffers_mutex);
    drx_free(device);
}

const drx_matrix_units *drx_device_matrices(const drx_device *device)
{
    return &device->adapter->matrices;
}

const drx_device_info *drx_device_get_info(const drx_device *device)
{
    return device ? &device->adapter->info : NULL;
}

drx_status drx_device_wait(drx_device *device, uint64_t timeout_ns)
{
    DRX_REQUIRE(device);
    return drx_queue_wait(device, atomic_load(&device->queue.submitted), timeout_ns);
}
