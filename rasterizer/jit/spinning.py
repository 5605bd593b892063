"""Waiting without sleeping, in LLVM's own language. Each kernel's object code has a copy.

A thread that asks for the GIL while another holds it is put to sleep, and wakes long after it is
free again. So our threads note in `pool.GIL_HELD` when they take and drop it, and one that finds
it held spins for a moment before it asks. The note may be wrong, as other code drops the GIL too.
That costs only the moment.
"""

import ctypes
import sys

SPIN_WHILE = "spin_while"
SpinWhile = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * 2)

_GIL_PAUSES = 0 if "t" in getattr(sys, "abiflags", "") else 2_000  # A free-threaded build has none.
# How each architecture's pause is declared and called.
_X86 = "declare void @llvm.x86.sse2.pause()", "call void @llvm.x86.sse2.pause()"
_ARM = "declare void @llvm.aarch64.isb(i32)", "call void @llvm.aarch64.isb(i32 15)"
_PAUSES = {"x86_64": _X86, "aarch64": _ARM, "arm64": _ARM}

_CODE = """
declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)

define linkonce_odr ptr @drop_gil(ptr %held) {
  %thread = call ptr @PyEval_SaveThread()
  store atomic i64 0, ptr %held release, align 8
  ret ptr %thread
}

define linkonce_odr void @take_gil(ptr %held, ptr %thread) noinline {
start:
  br label %look
look:
  %left = phi i64 [GIL_PAUSES, %start], [%fewer, %wait]
  %now = load atomic i64, ptr %held monotonic, align 8
  %seems_free = icmp eq i64 %now, 0
  br i1 %seems_free, label %claim, label %wait
claim:
  %before = atomicrmw xchg ptr %held, i64 1 acquire
  %was_free = icmp eq i64 %before, 0
  br i1 %was_free, label %take, label %wait
wait:
  PAUSE
  %fewer = sub i64 %left, 1
  %patient = icmp sgt i64 %fewer, 0
  br i1 %patient, label %look, label %take
take:
  call void @PyEval_RestoreThread(ptr %thread)
  ret void
}

; Without the GIL, pause up to so many times while a signal stays as seen. Returns the pauses left.
define i64 @spin_while(ptr %held, ptr %signal, i64 %seen, i64 %pauses) {
start:
  %thread = call ptr @drop_gil(ptr %held)
  br label %wait
wait:
  %left = phi i64 [%pauses, %start], [%fewer, %wait]
  PAUSE
  %fewer = sub i64 %left, 1
  %now = load atomic i64, ptr %signal monotonic, align 8
  %same = icmp eq i64 %now, %seen
  %patient = icmp sgt i64 %fewer, 0
  %again = and i1 %same, %patient
  br i1 %again, label %wait, label %done
done:
  call void @take_gil(ptr %held, ptr %thread)
  ret i64 %fewer
}
""".replace("GIL_PAUSES", str(_GIL_PAUSES))


def code_for(triple: str) -> str:
    """`drop_gil`, `take_gil` and `spin_while`, for a target such as "arm64-apple-darwin"."""
    declaration, pause = _PAUSES.get(triple.partition("-")[0], ("", ""))
    return declaration + _CODE.replace("PAUSE", pause)
