// Stand-ins for the node objects and intrinsics, which SPIR-V lacks. Before this file come
// node_runtime.hlsli and DRX_HAS_GROUP, which is 0 in a thread node.
//
// An object is a few integers. Get() gives only a slot's number, since a function cannot return a
// reference; the edited source has DRX_RECORD() around the call, and Get() in place of each [].

#ifdef DRX_LAYOUTS_ONLY // no node runs, so there is no runtime
struct drx_records {
    uint count;
};
uint drx_slot(drx_records records, uint i);
drx_records drx_take_thread(uint output, uint member, uint count);
drx_records drx_take_group(uint output, uint member, uint count);
bool drx_is_valid(uint output, uint member);
uint drx_remaining_levels();
bool drx_finished_sharing();
#endif

// A record type has a buffer for each use, so that a driver sees that stores to the outputs leave
// the input as it is. drx_record_use has the same numbers.
#define DRX_USE_READ 0
#define DRX_USE_WRITE 1
#define DRX_USE_COHERENT 2

#if __HLSL_VERSION >= 2021

#define DRX_TEMPLATE template <typename drx_type>
#define DRX_OF(object) object<drx_type>
#define DRX_REF(use) drx_ref<drx_type, use>

template <typename drx_type, int drx_use> struct drx_ref {
    uint drx_at;
};

// A slot is a multiple of 4 bytes long.
template <typename drx_type, int drx_padded> struct drx_cell {
    drx_type drx_value;
};
template <typename drx_type> struct drx_cell<drx_type, 1> {
    drx_type drx_value;
    half drx_padding;
};

// For an expression whose record type depends on a template's arguments.
template <typename drx_type> struct drx_padding_of {
    enum { drx_padded = 0 };
};

// The source's end specialises drx_padding_of, and `find` for each of the node's buffers; these
// templates are instantiated only after that. DXC needs the first call to find the buffer's counter.
#define DRX_POOL(buffer, use, find)                                                                \
    template <typename drx_type, int drx_padded> buffer<drx_cell<drx_type, drx_padded> > find()    \
    {                                                                                              \
        buffer<drx_cell<drx_type, drx_padded> > never_reached;                                     \
        return never_reached;                                                                      \
    }                                                                                              \
    template <int drx_padded, typename drx_type>                                                   \
    buffer<drx_cell<drx_type, drx_padded> > drx_pool(DRX_REF(use) ref)                             \
    {                                                                                              \
        find<drx_type, drx_padded>();                                                              \
        return find<drx_type, drx_padded>();                                                       \
    }

DRX_POOL(StructuredBuffer, DRX_USE_READ, drx_buffer_0)
DRX_POOL(RWStructuredBuffer, DRX_USE_WRITE, drx_buffer_1)
DRX_POOL(RWStructuredBuffer, DRX_USE_COHERENT, drx_buffer_2)

// An lvalue, which evaluates the call once.
#define DRX_RECORD(padded, ...)                                                                    \
    drx_pool<padded>((__decltype(__VA_ARGS__))0)[(__VA_ARGS__).drx_at].drx_value
#define DRX_ANY_RECORD(...)                                                                        \
    DRX_RECORD(drx_padding_of<__decltype(__VA_ARGS__)>::drx_padded, __VA_ARGS__)

#else // Without templates an object forgets its record type, and the edit names the buffer.

#define DRX_TEMPLATE
#define DRX_OF(object) object
#define DRX_REF(use) drx_ref

struct drx_ref {
    uint drx_at;
};

#define DRX_RECORD(buffer, ...) buffer[(__VA_ARGS__).drx_at].drx_value

#endif

#define DRX_RECORDS_OBJECT(object, use)                                                            \
    DRX_TEMPLATE struct object {                                                                   \
        drx_records drx_run;                                                                       \
        DRX_REF(use) Get(uint i)                                                                   \
        {                                                                                          \
            DRX_REF(use) ref = {drx_slot(drx_run, i)};                                             \
            return ref;                                                                            \
        }                                                                                          \
        DRX_REF(use) Get()                                                                         \
        {                                                                                          \
            DRX_REF(use) ref = {drx_slot(drx_run, 0)};                                             \
            return ref;                                                                            \
        }                                                                                          \
        uint Count() { return drx_run.count; }                                                     \
        bool FinishedCrossGroupSharing() { return drx_finished_sharing(); }                        \
        void OutputComplete() {} /* consumers run after a pipeline barrier */                      \
    };

// DXC has already refused each method that an object should not have.
DRX_RECORDS_OBJECT(drx_DispatchNodeInputRecord, DRX_USE_READ)
DRX_RECORDS_OBJECT(drx_GroupNodeInputRecords, DRX_USE_READ)
DRX_RECORDS_OBJECT(drx_ThreadNodeInputRecord, DRX_USE_READ)
DRX_RECORDS_OBJECT(drx_RWDispatchNodeInputRecord, DRX_USE_COHERENT)
DRX_RECORDS_OBJECT(drx_RWGroupNodeInputRecords, DRX_USE_COHERENT)
DRX_RECORDS_OBJECT(drx_RWThreadNodeInputRecord, DRX_USE_WRITE)
DRX_RECORDS_OBJECT(drx_GroupNodeOutputRecords, DRX_USE_WRITE)
DRX_RECORDS_OBJECT(drx_ThreadNodeOutputRecords, DRX_USE_WRITE)

struct drx_EmptyNodeInput {
    drx_records drx_run;
    uint Count() { return drx_run.count; }
};

DRX_TEMPLATE struct drx_NodeOutput {
    uint drx_output, drx_member;
    DRX_OF(drx_ThreadNodeOutputRecords) GetThreadNodeOutputRecords(uint count)
    {
        DRX_OF(drx_ThreadNodeOutputRecords) records;
        records.drx_run = drx_take_thread(drx_output, drx_member, count);
        return records;
    }
    DRX_OF(drx_GroupNodeOutputRecords) GetGroupNodeOutputRecords(uint count)
    {
        DRX_OF(drx_GroupNodeOutputRecords) records;
        records.drx_run = drx_take_group(drx_output, drx_member, count);
        return records;
    }
    bool IsValid() { return drx_is_valid(drx_output, drx_member); }
};

DRX_TEMPLATE struct drx_NodeOutputArray {
    uint drx_output;
    DRX_OF(drx_NodeOutput) Get(uint member)
    {
        DRX_OF(drx_NodeOutput) output = {drx_output, member};
        return output;
    }
};

struct drx_EmptyNodeOutput {
    uint drx_output, drx_member;
    void ThreadIncrementOutputCount(uint count) { drx_take_thread(drx_output, drx_member, count); }
    void GroupIncrementOutputCount(uint count) { drx_take_group(drx_output, drx_member, count); }
    bool IsValid() { return drx_is_valid(drx_output, drx_member); }
};

struct drx_EmptyNodeOutputArray {
    uint drx_output;
    drx_EmptyNodeOutput Get(uint member)
    {
        drx_EmptyNodeOutput output = {drx_output, member};
        return output;
    }
};

// Records lie in device memory. A thread node's threads share a group only by chance, so they never
// wait for each other. The flags are constants, which leaves one of these calls.
void drx_barrier(uint memory, uint semantics)
{
    if (!(semantics & (GROUP_SCOPE | DEVICE_SCOPE)))
        memory = 0;
    bool device = memory & (UAV_MEMORY | NODE_INPUT_MEMORY | NODE_OUTPUT_MEMORY);
#if DRX_HAS_GROUP
    bool group = memory & GROUP_SHARED_MEMORY;
    if (semantics & GROUP_SYNC) {
        if (!device)
            GroupMemoryBarrierWithGroupSync();
        else if (group)
            AllMemoryBarrierWithGroupSync();
        else
            DeviceMemoryBarrierWithGroupSync();
        return;
    }
    if (group)
        GroupMemoryBarrier();
#endif
    if (device)
        DeviceMemoryBarrier();
}
