/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_D3D12_TYPES_H
#define DIRECTRIX_D3D12_TYPES_H
#include <stddef.h>
#include <stdint.h>
#ifndef __d3d12_h__
typedef uint64_t D3D12_GPU_VIRTUAL_ADDRESS;
typedef struct D3D12_GPU_VIRTUAL_ADDRESS_RANGE {
    D3D12_GPU_VIRTUAL_ADDRESS StartAddress;
    uint64_t SizeInBytes;
} D3D12_GPU_VIRTUAL_ADDRESS_RANGE;
typedef struct D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE {
    D3D12_GPU_VIRTUAL_ADDRESS StartAddress;
    uint64_t StrideInBytes;
} D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE;
typedef struct D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE {
    D3D12_GPU_VIRTUAL_ADDRESS StartAddress;
    uint64_t SizeInBytes;
    uint64_t StrideInBytes;
} D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE;
#endif
typedef struct D3D12_NODE_ID {
    const wchar_t *Name;
    uint32_t ArrayIndex;
} D3D12_NODE_ID;
typedef struct D3D12_NODE_OUTPUT_OVERRIDES {
    uint32_t OutputIndex;
    const D3D12_NODE_ID *pNewName;
    const int32_t *pAllowSparseNodes;
    const uint32_t *pMaxRecords;
    const uint32_t *pMaxRecordsSharedWithOutputIndex;
} D3D12_NODE_OUTPUT_OVERRIDES;
typedef struct D3D12_BROADCASTING_LAUNCH_OVERRIDES {
    const uint32_t *pLocalRootArgumentsTableIndex;
    const int32_t *pProgramEntry;
    const D3D12_NODE_ID *pNewName;
    const D3D12_NODE_ID *pShareInputOf;
    const uint32_t *pDispatchGrid;
    const uint32_t *pMaxDispatchGrid;
    uint32_t NumOutputOverrides;
    const D3D12_NODE_OUTPUT_OVERRIDES *pOutputOverrides;
} D3D12_BROADCASTING_LAUNCH_OVERRIDES;
typedef struct D3D12_COALESCING_LAUNCH_OVERRIDES {
    const uint32_t *pLocalRootArgumentsTableIndex;
    const int32_t *pProgramEntry;
    const D3D12_NODE_ID *pNewName;
    const D3D12_NODE_ID *pShareInputOf;
    uint32_t NumOutputOverrides;
    const D3D12_NODE_OUTPUT_OVERRIDES *pOutputOverrides;
} D3D12_COALESCING_LAUNCH_OVERRIDES;
typedef struct D3D12_THREAD_LAUNCH_OVERRIDES {
    const uint32_t *pLocalRootArgumentsTableIndex;
    const int32_t *pProgramEntry;
    const D3D12_NODE_ID *pNewName;
    const D3D12_NODE_ID *pShareInputOf;
    uint32_t NumOutputOverrides;
    const D3D12_NODE_OUTPUT_OVERRIDES *pOutputOverrides;
} D3D12_THREAD_LAUNCH_OVERRIDES;
typedef struct D3D12_COMMON_COMPUTE_NODE_OVERRIDES {
    const uint32_t *pLocalRootArgumentsTableIndex;
    const int32_t *pProgramEntry;
    const D3D12_NODE_ID *pNewName;
    const D3D12_NODE_ID *pShareInputOf;
    uint32_t NumOutputOverrides;
    const D3D12_NODE_OUTPUT_OVERRIDES *pOutputOverrides;
} D3D12_COMMON_COMPUTE_NODE_OVERRIDES;
typedef enum D3D12_NODE_OVERRIDES_TYPE {
    D3D12_NODE_OVERRIDES_TYPE_NONE = 0,
    D3D12_NODE_OVERRIDES_TYPE_BROADCASTING_LAUNCH = 1,
    D3D12_NODE_OVERRIDES_TYPE_COALESCING_LAUNCH = 2,
    D3D12_NODE_OVERRIDES_TYPE_THREAD_LAUNCH = 3,
    D3D12_NODE_OVERRIDES_TYPE_COMMON_COMPUTE = 4
} D3D12_NODE_OVERRIDES_TYPE;
typedef struct D3D12_SHADER_NODE {
    const wchar_t *Shader;
    D3D12_NODE_OVERRIDES_TYPE OverridesType;
    union {
        const D3D12_BROADCASTING_LAUNCH_OVERRIDES *pBroadcastingLaunchOverrides;
        const D3D12_COALESCING_LAUNCH_OVERRIDES *pCoalescingLaunchOverrides;
        const D3D12_THREAD_LAUNCH_OVERRIDES *pThreadLaunchOverrides;
        const D3D12_COMMON_COMPUTE_NODE_OVERRIDES *pCommonComputeNodeOverrides;
    };
} D3D12_SHADER_NODE;
typedef enum D3D12_NODE_TYPE { D3D12_NODE_TYPE_SHADER = 0 } D3D12_NODE_TYPE;
typedef struct D3D12_NODE {
    D3D12_NODE_TYPE NodeType;
    union {
        D3D12_SHADER_NODE Shader;
    };
} D3D12_NODE;
typedef enum D3D12_WORK_GRAPH_FLAGS {
    D3D12_WORK_GRAPH_FLAG_NONE = 0,
    D3D12_WORK_GRAPH_FLAG_INCLUDE_ALL_AVAILABLE_NODES = 0x1
} D3D12_WORK_GRAPH_FLAGS;
typedef struct D3D12_WORK_GRAPH_DESC {
    const wchar_t *ProgramName;
    D3D12_WORK_GRAPH_FLAGS Flags;
    uint32_t NumEntrypoints;
    const D3D12_NODE_ID *pEntrypoints;
    uint32_t NumExplicitlyDefinedNodes;
    const D3D12_NODE *pExplicitlyDefinedNodes;
} D3D12_WORK_GRAPH_DESC;
typedef struct D3D12_PROGRAM_IDENTIFIER {
    uint64_t OpaqueData[4];
} D3D12_PROGRAM_IDENTIFIER;
typedef struct D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS {
    uint64_t MinSizeInBytes;
    uint64_t MaxSizeInBytes;
    uint32_t SizeGranularityInBytes;
} D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS;
typedef enum D3D12_SET_WORK_GRAPH_FLAGS {
    D3D12_SET_WORK_GRAPH_FLAG_NONE = 0,
    D3D12_SET_WORK_GRAPH_FLAG_INITIALIZE = 0x1
} D3D12_SET_WORK_GRAPH_FLAGS;
typedef struct D3D12_SET_WORK_GRAPH_DESC {
    D3D12_PROGRAM_IDENTIFIER ProgramIdentifier;
    D3D12_SET_WORK_GRAPH_FLAGS Flags;
    D3D12_GPU_VIRTUAL_ADDRESS_RANGE BackingMemory;
    D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE NodeLocalRootArgumentsTable;
} D3D12_SET_WORK_GRAPH_DESC;
typedef enum D3D12_DISPATCH_MODE {
    D3D12_DISPATCH_MODE_NODE_CPU_INPUT = 0,
    D3D12_DISPATCH_MODE_NODE_GPU_INPUT = 1,
    D3D12_DISPATCH_MODE_MULTI_NODE_CPU_INPUT = 2,
    D3D12_DISPATCH_MODE_MULTI_NODE_GPU_INPUT = 3
} D3D12_DISPATCH_MODE;
typedef struct D3D12_NODE_CPU_INPUT {
    uint32_t EntrypointIndex;
    uint32_t NumRecords;
    const void *pRecords;
    uint64_t RecordStrideInBytes;
} D3D12_NODE_CPU_INPUT;
typedef struct D3D12_NODE_GPU_INPUT {
    uint32_t EntrypointIndex;
    uint32_t NumRecords;
    D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE Records;
} D3D12_NODE_GPU_INPUT;
typedef struct D3D12_MULTI_NODE_CPU_INPUT {
    uint32_t NumNodeInputs;
    const D3D12_NODE_CPU_INPUT *pNodeInputs;
    uint64_t NodeInputStrideInBytes;
} D3D12_MULTI_NODE_CPU_INPUT;
typedef struct D3D12_MULTI_NODE_GPU_INPUT {
    uint32_t NumNodeInputs;
    D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE NodeInputs;
} D3D12_MULTI_NODE_GPU_INPUT;
typedef struct D3D12_DISPATCH_GRAPH_DESC {
    D3D12_DISPATCH_MODE Mode;
    union {
        D3D12_NODE_CPU_INPUT NodeCPUInput;
        D3D12_GPU_VIRTUAL_ADDRESS NodeGPUInput;
        D3D12_MULTI_NODE_CPU_INPUT MultiNodeCPUInput;
        D3D12_GPU_VIRTUAL_ADDRESS MultiNodeGPUInput;
    };
} D3D12_DISPATCH_GRAPH_DESC;
#endif
