; expect: proved
; why: both loops store and call the same in each round
; says: by induction
define void @src(ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j1, %step ]
  %at = getelementptr inbounds i32, ptr %p, i64 %j
  %v = load i32, ptr %at
  %stop = icmp eq i32 %v, 0
  br i1 %stop, label %done, label %step
step:
  %w = add nsw i32 %v, %v
  store i32 %w, ptr %at
  call void @note(i32 %w)
  %j1 = add i64 %j, 1
  %more = icmp ult i64 %j1, %i
  br i1 %more, label %inner, label %latch
latch:
  %i1 = add i64 %i, 1
  br label %outer
done:
  ret void
}
define void @tgt(ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j1, %step ]
  %at = getelementptr inbounds i32, ptr %p, i64 %j
  %v = load i32, ptr %at
  %stop = icmp eq i32 %v, 0
  br i1 %stop, label %done, label %step
step:
  %w = shl i32 %v, 1
  store i32 %w, ptr %at
  call void @note(i32 %w)
  %j1 = add i64 %j, 1
  %more = icmp ult i64 %j1, %i
  br i1 %more, label %inner, label %latch
latch:
  %i1 = add i64 %i, 1
  br label %outer
done:
  ret void
}
declare void @note(i32)
