; expect: not proved
; why: Only the second loop of the source must end.
define void @src(i1 %c, i1 %d) {
entry:
  br label %one
one:
  br i1 %c, label %one, label %two
two:
  br i1 %d, label %two, label %exit, !llvm.loop !0
exit:
  ret void
}
define void @tgt(i1 %c, i1 %d) {
entry:
  br label %one
one:
  br i1 %c, label %one, label %two, !llvm.loop !2
two:
  br i1 %d, label %two, label %exit
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
