{process_names: [{name: "{{.Comm}}", comm: [a], exe: [b], cmdline: [.+]}], procfs_path: /proc/, track_children: false, track_threads: false, gather_smaps: false, recheck_on_scrape: true}
