/*
 * Stands in for the Windows SDK under Microsoft's DirectX headers, on Windows and on Linux. Each
 * type has Windows' width everywhere, except WCHAR, which is wchar_t as in DirectX on Linux.
 */
#pragma once

#include <limits.h>
#include <sal.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef long LONG;
typedef unsigned long ULONG, DWORD;
#define WINAPI __stdcall
#else
typedef int LONG;
typedef unsigned int ULONG, DWORD;
#define WINAPI
#define __stdcall
#define __cdecl
#endif

typedef char CHAR;
typedef wchar_t WCHAR;
typedef signed char INT8;
typedef unsigned char UINT8, BYTE, UCHAR, BOOLEAN;
typedef short INT16, SHORT;
typedef unsigned short UINT16, USHORT, WORD;
typedef int INT, INT32, BOOL;
typedef unsigned int UINT, UINT32;
typedef long long INT64, LONG64, LONGLONG;
typedef unsigned long long UINT64, ULONG64, ULONGLONG, DWORD64;
typedef __INTPTR_TYPE__ INT_PTR, LONG_PTR, SSIZE_T;
typedef __UINTPTR_TYPE__ UINT_PTR, ULONG_PTR, DWORD_PTR, SIZE_T;
typedef float FLOAT;
typedef double DOUBLE;
typedef LONG HRESULT;

#define VOID void
#define CONST const
typedef void *PVOID, *LPVOID, *HANDLE, *RPC_IF_HANDLE;
typedef const void *LPCVOID;
typedef CHAR *PSTR, *LPSTR;
typedef const CHAR *PCSTR, *LPCSTR;
typedef WCHAR *PWSTR, *LPWSTR;
typedef const WCHAR *PCWSTR, *LPCWSTR;
typedef struct HWND__ *HWND;
typedef struct HINSTANCE__ *HINSTANCE, *HMODULE;

typedef struct _GUID {
    DWORD Data1;
    WORD Data2;
    WORD Data3;
    BYTE Data4[8];
} GUID;
typedef GUID IID, CLSID, UUID;

typedef struct _LUID {
    DWORD LowPart;
    LONG HighPart;
} LUID;

typedef struct tagRECT {
    LONG left, top, right, bottom;
} RECT;

typedef struct tagPOINT {
    LONG x, y;
} POINT;

typedef struct tagSIZE {
    LONG cx, cy;
} SIZE;

typedef union _LARGE_INTEGER {
    struct {
        DWORD LowPart;
        LONG HighPart;
    };
    struct {
        DWORD LowPart;
        LONG HighPart;
    } u;
    LONGLONG QuadPart;
} LARGE_INTEGER;

typedef struct _SECURITY_ATTRIBUTES {
    DWORD nLength;
    LPVOID lpSecurityDescriptor;
    BOOL bInheritHandle;
} SECURITY_ATTRIBUTES;

#define TRUE 1
#define FALSE 0
#define MAX_PATH 260

#define __RPCNDR_H_VERSION__ 500
#define WINAPI_FAMILY_PARTITION(partitions) 1
#define DECLSPEC_UUID(text)
#define DECLSPEC_NOVTABLE
#define DECLSPEC_SELECTANY
#define DEFINE_ENUM_FLAG_OPERATORS(type)
#define DEFINE_GUID(name, ...) EXTERN_C const GUID name

#define APIENTRY WINAPI
#define CALLBACK WINAPI
#define STDMETHODCALLTYPE WINAPI
#define STDAPI EXTERN_C HRESULT WINAPI
#define interface struct
#define MIDL_INTERFACE(text) struct
#define BEGIN_INTERFACE
#define END_INTERFACE
#define CONST_VTBL
#define STDMETHOD(method) STDMETHOD_(HRESULT, method)
#define IFACEMETHOD STDMETHOD
#define IFACEMETHOD_ STDMETHOD_

#ifdef __cplusplus
#define EXTERN_C extern "C"
#define REFGUID const GUID &
#define STDMETHOD_(type, method) virtual type WINAPI method
#define DECLARE_INTERFACE(name) struct name
#define DECLARE_INTERFACE_(name, base) struct name : base
#define PURE = 0
#define THIS void
#define THIS_

struct IUnknown {
    virtual HRESULT WINAPI QueryInterface(const IID &id, void **object) = 0;
    virtual ULONG WINAPI AddRef() = 0;
    virtual ULONG WINAPI Release() = 0;
};
#else
#define EXTERN_C extern
#define REFGUID const GUID *
#define STDMETHOD_(type, method) type(WINAPI *method)
#define DECLARE_INTERFACE(name)                                                                    \
    typedef struct name {                                                                          \
        struct name##Vtbl *lpVtbl;                                                                 \
    } name;                                                                                        \
    struct name##Vtbl
#define DECLARE_INTERFACE_(name, base) DECLARE_INTERFACE(name)
#define PURE
#define THIS void *self
#define THIS_ void *self,

typedef struct IUnknown {
    struct IUnknownVtbl *lpVtbl;
} IUnknown;
#endif

#define REFIID REFGUID
#define REFCLSID REFGUID
