//! A write that goes wrong leaves the old file whole.

use std::fs;

use skep_kernel::{Animator, Disk, Record, Trace, load, write_atomically};

use crate::{CLINIC, Folder};

#[test]
fn a_file_that_cannot_be_written_says_why() {
    let folder = Folder::with("old");
    let refusal = |name: &str| write_atomically(&folder.path(name), b"new").unwrap_err().to_string();
    let mut permissions = fs::metadata(folder.path("M.mch")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("M.mch"), permissions).unwrap();
    assert_eq!([refusal("M.mch"), refusal("gone/M.mch")], ["it is read-only", "its folder does not exist"]);
    assert_eq!((&*folder.read("M.mch"), folder.0.path().read_dir().unwrap().count()), ("old", 1));
}

#[test]
fn a_written_trace_reads_back_whatever_its_captions_hold() {
    let folder = Folder::with(CLINIC);
    let animator = Animator::new(&load(&folder.path("M.mch"), &Disk, &Default::default()).unwrap());
    let caption = "a\u{2028}b\r\n\"c\" \u{fffd} \0".to_owned();
    let steps = vec![Record { name: "arrive".into(), caption: caption.clone(), ..Record::default() }];
    folder.write("t", Trace { description: String::new(), steps }.to_json(animator.model()));
    assert_eq!(Trace::load(&folder.path("t")).unwrap().steps[0].caption, caption);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Command, Output};

    use super::*;

    #[test]
    fn links_and_permissions_stay() {
        let folder = Folder::with("old");
        fs::set_permissions(folder.path("M.mch"), fs::Permissions::from_mode(0o640)).unwrap();
        for (link, target) in [("near", "M.mch"), ("far", "near"), ("dangling", "gone"), ("cycle", "cycle")] {
            symlink(target, folder.path(link)).unwrap();
            assert_eq!(write_atomically(&folder.path(link), link.as_bytes()).is_ok(), link != "cycle");
            assert!(folder.path(link).is_symlink());
        }
        assert_eq!([folder.read("M.mch"), folder.read("gone")], ["far", "dangling"]);
        assert_eq!(fs::metadata(folder.path("M.mch")).unwrap().permissions().mode() & 0o777, 0o640);
    }

    /// With files of at most one block. The system kills a program that writes more, unless that is trapped.
    fn cramped(folder: &Folder, trap: &str, arguments: &str) -> Output {
        let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" {arguments}");
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_skep")]).current_dir(&folder.0).output().unwrap()
    }

    #[test]
    fn a_full_disk_or_a_kill_in_the_middle_of_a_write_leaves_the_old_file() {
        let folder = Folder::with(CLINIC);
        folder.write("M.skep", r#"(version: 1, model: "M.mch")"#);
        for (command, file) in [
            ("check M.mch --save-trace", "t.prob2trace"),
            ("render M.mch -o", "p.html"),
            ("graph M.mch --project radio -o", "g.svg"),
            ("simulate M.mch --runs 1 --show-run 1 --save-trace", "s.json"),
            ("validate M.skep -o", "r.html"),
        ] {
            folder.write(file, "old");
            let files = folder.0.path().read_dir().unwrap().count();
            let full = cramped(&folder, "trap '' XFSZ;", &format!("{command} {file}"));
            assert!(String::from_utf8_lossy(&full.stderr).contains(&format!("cannot write {file}")), "{full:?}");
            assert_eq!((full.status.code(), folder.0.path().read_dir().unwrap().count()), (Some(2), files));
            assert!(!cramped(&folder, "", &format!("{command} {file}")).status.success());
            assert_eq!(folder.read(file), "old");
        }
    }
}
