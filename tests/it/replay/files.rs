//! Uploads and downloads.

use axum::routing::get;
use sha2::{Digest, Sha256};

use super::stage::{Stage, pages};

const SHOW_FILE: &str =
    "onchange='files[0].text().then(text => document.title = `${files[0].name} ${text}`)'";

#[tokio::test]
async fn upload_sets_a_file_input_even_a_hidden_one() {
    let stage =
        Stage::page(&format!("<label>CV <input type=file hidden {SHOW_FILE}></label>")).await;
    stage.write("skills/test/files/cv.txt", "hello");
    stage.titled(&["upload: { label: CV, file: files/cv.txt }"], "cv.txt hello").await;
}

#[cfg(unix)]
#[tokio::test]
async fn upload_takes_no_file_from_outside_the_skills_folder() {
    let stage = Stage::page(&format!("<input type=file {SHOW_FILE}>")).await;
    stage.write("private.txt", "private");
    stage.write("skills/test/SKILL.md", "---\nname: test\ndescription: Uploads.\n---\n");
    let private = stage.workspace.path("private.txt");
    std::os::unix::fs::symlink(&private, stage.workspace.path("skills/test/link.txt")).unwrap();
    for file in ["../../private.txt", private.to_str().unwrap(), "link.txt"] {
        let run = stage.run(&[&format!("upload: {{ css: input, file: '{file}' }}")]).await;
        run.did_not_pass().says("folder");
    }
}

#[tokio::test]
async fn download_gives_the_files_name_type_size_hash_and_path() {
    const PDF: &str = "%PDF-1.7\nreport\n%%EOF\n";
    let attachment = [("content-disposition", "attachment; filename=\"report 1.pdf\"")];
    let page = "<a href=/file>Here</a> <a href=/file target=_blank>New tab</a>";
    let site = pages(&[("/", page)]).route("/file", get((attachment, PDF)));
    let stage = Stage::serve(site).await;
    let steps = ["download: { text: Here, into: here }", "download: { text: New tab, into: tab }"];
    let run = stage.run(&steps).await;
    for output in ["here", "tab"] {
        let file = &run.passed().json["outputs"][output];
        assert_eq!(file["name"], "report 1.pdf");
        assert_eq!(file["type"], "application/pdf");
        assert_eq!(file["size"], PDF.len());
        assert_eq!(file["sha256"], hex::encode(Sha256::digest(PDF)));
        assert_eq!(std::fs::read_to_string(stage.file(&file["path"])).unwrap(), PDF);
    }
}

#[tokio::test]
async fn file_made_by_a_script_is_downloaded() {
    let page = "<button onclick='setTimeout(() => Object.assign(document.createElement(`a`), {
        href: window.URL.createObjectURL(new Blob([`a,b`])), download: `rows.csv` }).click(), 300)'>Export";
    let expect = "expect:
  - { output: file.name, equals: rows.csv }
  - { output: file.type, equals: text/csv }
  - { output: file.size, equals: 3 }";
    let steps = ["download: { text: Export, into: file }"];
    Stage::page(page).await.run_with(expect, &steps).await.passed();
}

#[tokio::test]
async fn click_that_downloads_nothing_fails() {
    let steps = ["download: { text: Export, into: file }, timeout: 2s"];
    Stage::page("<button>Export</button>").await.run(&steps).await.failed("drift").says("download");
}

#[tokio::test]
async fn file_that_a_script_opens_in_a_tab_is_downloaded() {
    let page = "<script>show = (text, type) => open(window.URL.createObjectURL(new Blob([text], { type })))</script>
        <button onclick='show(`%PDF-1.7`, `application/pdf`)'>Print</button>
        <button onclick='show(`a,b,c`, `text/plain`)'>Plain</button>";
    let expect = "expect: [{ output: pdf.type, equals: application/pdf }, { output: plain.size, equals: 5 }]";
    let steps = ["download: { text: Print, into: pdf }", "download: { text: Plain, into: plain }"];
    Stage::page(page).await.run_with(expect, &steps).await.passed();
}

#[tokio::test]
async fn clicked_pdf_stands_for_the_page_unless_it_is_an_attachment() {
    let pdf =
        |how| get(([("content-type", "application/pdf"), ("content-disposition", how)], "%PDF"));
    let site = pages(&[(
        "/",
        "<a href=/shown>Show</a> <a href=/saved>Save</a> <a href=/shown target=_blank>Aside</a>",
    )]);
    let stage =
        Stage::serve(site.route("/shown", pdf("inline")).route("/saved", pdf("attachment"))).await;
    let is_pdf =
        "expect: [{ header: content-type, contains: pdf }, { page: url, contains: shown }]";
    stage.run_with(is_pdf, &["click: { text: Show }"]).await.passed();
    stage.run_with(is_pdf, &["click: { text: Aside }", "tab: newest"]).await.passed();
    stage.run_with(is_pdf, &["click: { text: Show }", "wait: { url: shown }"]).await.passed();
    stage.run_with(is_pdf, &["click: { text: Aside }", "tab: { url: shown }"]).await.passed();
    let is_page = "expect: [{ page: text, contains: Save }]";
    stage.run_with(is_page, &["click: { text: Save }"]).await.passed();
    stage.run_with(is_page, &["click: { text: Show }", "back"]).await.passed();
}
