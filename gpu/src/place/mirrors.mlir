// The table of the host's buffers that may have a mirror on the device. It exists only while it has an entry.
// A state has three bits: 1, the host is stale; 2, the device is stale; 4, the mirror is allocated.
memref.global "private" @mirrors.count : memref<index> = dense<0>
memref.global "private" @mirrors.hosts : memref<memref<?xmemref<?xf32>>> = uninitialized
memref.global "private" @mirrors.devices : memref<memref<?xmemref<?xf32>>> = uninitialized
memref.global "private" @mirrors.states : memref<memref<?xindex>> = uninitialized

// The entry of the buffer at an address, or -1.
func.func private @mirrors.find(%address: index) -> index {
  %none = arith.constant -1 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count_cell = memref.get_global @mirrors.count : memref<index>
  %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
  %count = memref.load %count_cell[] : memref<index>
  %found = scf.for %at = %c0 to %count step %c1 iter_args(%earlier = %none) -> index {
    %hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
    %host = memref.load %hosts[%at] : memref<?xmemref<?xf32>>
    %own = memref.extract_aligned_pointer_as_index %host : memref<?xf32> -> index
    %is_it = arith.cmpi eq, %own, %address : index
    %next = arith.select %is_it, %at, %earlier : index
    scf.yield %next : index
  }
  return %found : index
}

// The host is about to read (0) or write (1) a buffer. Or its entry goes, after (2) or without (3) a copy.
func.func private @mirrors.to_host(%address: index, %need: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %at = func.call @mirrors.find(%address) : (index) -> index
  %is_known = arith.cmpi sge, %at, %c0 : index
  scf.if %is_known {
    %count_cell = memref.get_global @mirrors.count : memref<index>
    %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
    %devices_cell = memref.get_global @mirrors.devices : memref<memref<?xmemref<?xf32>>>
    %states_cell = memref.get_global @mirrors.states : memref<memref<?xindex>>
    %hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
    %devices = memref.load %devices_cell[] : memref<memref<?xmemref<?xf32>>>
    %states = memref.load %states_cell[] : memref<memref<?xindex>>
    %host = memref.load %hosts[%at] : memref<?xmemref<?xf32>>
    %device = memref.load %devices[%at] : memref<?xmemref<?xf32>>
    %state = memref.load %states[%at] : memref<?xindex>
    %stale = arith.andi %state, %c1 : index
    %is_stale = arith.cmpi ne, %stale, %c0 : index
    %is_wanted = arith.cmpi ne, %need, %c3 : index
    %copies = arith.andi %is_stale, %is_wanted : i1
    scf.if %copies {
      gpu.memcpy %host, %device : memref<?xf32>, memref<?xf32>
    }
    %stays = arith.cmpi sle, %need, %c1 : index
    scf.if %stays {
      %fresh = arith.andi %state, %c6 : index
      %written = arith.shli %need, %c1 : index
      %next = arith.ori %fresh, %written : index
      memref.store %next, %states[%at] : memref<?xindex>
    } else {
      %has_mirror = arith.cmpi sge, %state, %c4 : index
      scf.if %has_mirror {
        gpu.dealloc %device : memref<?xf32>
      }
      %count = memref.load %count_cell[] : memref<index>
      %last = arith.subi %count, %c1 : index
      memref.store %last, %count_cell[] : memref<index>
      %last_host = memref.load %hosts[%last] : memref<?xmemref<?xf32>>
      %last_device = memref.load %devices[%last] : memref<?xmemref<?xf32>>
      %last_state = memref.load %states[%last] : memref<?xindex>
      memref.store %last_host, %hosts[%at] : memref<?xmemref<?xf32>>
      memref.store %last_device, %devices[%at] : memref<?xmemref<?xf32>>
      memref.store %last_state, %states[%at] : memref<?xindex>
      %is_empty = arith.cmpi eq, %last, %c0 : index
      scf.if %is_empty {
        memref.dealloc %hosts : memref<?xmemref<?xf32>>
        memref.dealloc %devices : memref<?xmemref<?xf32>>
        memref.dealloc %states : memref<?xindex>
      }
    }
  }
  return
}

func.func private @mirrors.add(%buffer: memref<?xf32>, %state: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count_cell = memref.get_global @mirrors.count : memref<index>
  %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
  %devices_cell = memref.get_global @mirrors.devices : memref<memref<?xmemref<?xf32>>>
  %states_cell = memref.get_global @mirrors.states : memref<memref<?xindex>>
  %at = memref.load %count_cell[] : memref<index>
  %count = arith.addi %at, %c1 : index
  %is_first = arith.cmpi eq, %at, %c0 : index
  %hosts, %devices, %states = scf.if %is_first -> (memref<?xmemref<?xf32>>, memref<?xmemref<?xf32>>, memref<?xindex>) {
    %a = memref.alloc(%count) : memref<?xmemref<?xf32>>
    %b = memref.alloc(%count) : memref<?xmemref<?xf32>>
    %c = memref.alloc(%count) : memref<?xindex>
    scf.yield %a, %b, %c : memref<?xmemref<?xf32>>, memref<?xmemref<?xf32>>, memref<?xindex>
  } else {
    %old_hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
    %old_devices = memref.load %devices_cell[] : memref<memref<?xmemref<?xf32>>>
    %old_states = memref.load %states_cell[] : memref<memref<?xindex>>
    %a = memref.realloc %old_hosts(%count) : memref<?xmemref<?xf32>> to memref<?xmemref<?xf32>>
    %b = memref.realloc %old_devices(%count) : memref<?xmemref<?xf32>> to memref<?xmemref<?xf32>>
    %c = memref.realloc %old_states(%count) : memref<?xindex> to memref<?xindex>
    scf.yield %a, %b, %c : memref<?xmemref<?xf32>>, memref<?xmemref<?xf32>>, memref<?xindex>
  }
  memref.store %count, %count_cell[] : memref<index>
  memref.store %hosts, %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
  memref.store %devices, %devices_cell[] : memref<memref<?xmemref<?xf32>>>
  memref.store %states, %states_cell[] : memref<memref<?xindex>>
  memref.store %buffer, %hosts[%at] : memref<?xmemref<?xf32>>
  memref.store %buffer, %devices[%at] : memref<?xmemref<?xf32>>
  memref.store %state, %states[%at] : memref<?xindex>
  return
}

// Afterwards an entry covers the buffer. One that is too short, or that a new buffer finds, is replaced.
func.func private @mirrors.note(%buffer: memref<?xf32>, %is_new: i1) {
  %true = arith.constant true
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<?xf32> -> index
  %at = func.call @mirrors.find(%address) : (index) -> index
  %is_known = arith.cmpi sge, %at, %c0 : index
  %is_lacking = scf.if %is_known -> i1 {
    %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
    %hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
    %host = memref.load %hosts[%at] : memref<?xmemref<?xf32>>
    %covered = memref.dim %host, %c0 : memref<?xf32>
    %wanted = memref.dim %buffer, %c0 : memref<?xf32>
    %is_short = arith.cmpi slt, %covered, %wanted : index
    %is_replaced = arith.ori %is_short, %is_new : i1
    scf.yield %is_replaced : i1
  } else {
    scf.yield %true : i1
  }
  scf.if %is_lacking {
    %need = arith.select %is_new, %c3, %c2 : index
    func.call @mirrors.to_host(%address, %need) : (index, index) -> ()
    %state = arith.select %is_new, %c0, %c2 : index
    func.call @mirrors.add(%buffer, %state) : (memref<?xf32>, index) -> ()
  }
  return
}

// The mirror of a noted buffer, with its elements.
func.func private @mirrors.to_device(%address: index, %writes: i1) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %at = func.call @mirrors.find(%address) : (index) -> index
  %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
  %devices_cell = memref.get_global @mirrors.devices : memref<memref<?xmemref<?xf32>>>
  %states_cell = memref.get_global @mirrors.states : memref<memref<?xindex>>
  %hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
  %devices = memref.load %devices_cell[] : memref<memref<?xmemref<?xf32>>>
  %states = memref.load %states_cell[] : memref<memref<?xindex>>
  %host = memref.load %hosts[%at] : memref<?xmemref<?xf32>>
  %state = memref.load %states[%at] : memref<?xindex>
  %lacks_mirror = arith.cmpi slt, %state, %c4 : index
  scf.if %lacks_mirror {
    %size = memref.dim %host, %c0 : memref<?xf32>
    %new = gpu.alloc(%size) : memref<?xf32>
    memref.store %new, %devices[%at] : memref<?xmemref<?xf32>>
  }
  %device = memref.load %devices[%at] : memref<?xmemref<?xf32>>
  %stale = arith.andi %state, %c2 : index
  %is_stale = arith.cmpi ne, %stale, %c0 : index
  scf.if %is_stale {
    gpu.memcpy %device, %host : memref<?xf32>, memref<?xf32>
  }
  %was_written = arith.andi %state, %c1 : index
  %written = arith.select %writes, %c1, %was_written : index
  %next = arith.ori %written, %c4 : index
  memref.store %next, %states[%at] : memref<?xindex>
  return %device : memref<?xf32>
}

func.func private @mirrors.release_all() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %release = arith.constant 2 : index
  %count_cell = memref.get_global @mirrors.count : memref<index>
  %hosts_cell = memref.get_global @mirrors.hosts : memref<memref<?xmemref<?xf32>>>
  %count = memref.load %count_cell[] : memref<index>
  scf.for %done = %c0 to %count step %c1 {
    %hosts = memref.load %hosts_cell[] : memref<memref<?xmemref<?xf32>>>
    %host = memref.load %hosts[%c0] : memref<?xmemref<?xf32>>
    %address = memref.extract_aligned_pointer_as_index %host : memref<?xf32> -> index
    func.call @mirrors.to_host(%address, %release) : (index, index) -> ()
  }
  return
}
