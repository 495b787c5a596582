//! `tare dashboard`, and the page in a real browser.

use std::env;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use crate::support::transcript::Transcript;
use crate::support::{Sandbox, TARE, stdout};

const MARKUP: &str = "</td><script>document.title='ran'</script><img src=x>";

struct Dashboard {
    child: Child,
    address: String,
    transcript: Transcript,
    folder: PathBuf,
}

impl Dashboard {
    /// Over planted rot and a current conversation of 50k tokens whose prompt is markup.
    fn start(sandbox: &Sandbox) -> Self {
        crate::rot::planted(sandbox);
        let folder = tare::host::transcript::project_folder(
            &sandbox.home.join(".claude/projects"),
            &sandbox.project,
        );
        let mut transcript = Transcript::new("now");
        transcript.cwd = sandbox.project.display().to_string();
        transcript.prompt(MARKUP).work(1, 49_900).write(&folder);
        let mut command = sandbox.command(TARE);
        command.args(["dashboard", "logs"]).arg(&folder);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        let address = url
            .trim_start_matches("http://")
            .trim_end_matches("/\n")
            .to_owned();
        Self {
            child,
            address,
            transcript,
            folder,
        }
    }

    fn ask(&self, request: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(
            stream,
            "{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n"
        )
        .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn it_answers_only_as_localhost_and_keeps_the_budget_live() {
    let sandbox = Sandbox::new();
    let mut dashboard = Dashboard::start(&sandbox);
    let port = dashboard.address.strip_prefix("127.0.0.1:").unwrap();
    let own = format!("Host: localhost:{port}\r\n");
    for foreign in [
        "",
        "Host: example.test\r\n",
        "Host: localhost.example.test:80\r\n",
        "Host: localhost\r\nHost: example.test\r\n",
    ] {
        let reply = dashboard.ask("GET /", foreign);
        assert!(
            reply.starts_with("HTTP/1.1 403") && !reply.contains("parser"),
            "{reply}"
        );
    }
    assert!(dashboard.ask("POST /", &own).starts_with("HTTP/1.1 405"));
    assert!(
        dashboard
            .ask("GET /../logs/rot0.jsonl", &own)
            .starts_with("HTTP/1.1 404")
    );
    assert!(
        sandbox
            .tare_error(&["dashboard", "logs", "--port", port])
            .contains("another --port")
    );

    let page = dashboard.ask("GET /", &own);
    assert!(
        page.contains("<dd>50k</dd>") && page.contains("Verdict: rot") && !page.contains("<img")
    );
    dashboard
        .transcript
        .work(1, 20_000)
        .write(&dashboard.folder);
    assert!(dashboard.ask("GET /budget", &own).contains("<dd>70k</dd>"));
}

#[test]
fn in_a_browser_the_curves_are_drawn_and_text_stays_text() {
    let folders: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let mut browsers = folders
        .iter()
        .flat_map(|folder| names.map(|name| folder.join(name)));
    let Some(browser) = browsers.find(|path| path.is_file()) else {
        // The test harness hides `eprintln!`, but not this.
        let _ = writeln!(
            std::io::stderr(),
            "skipped the browser test: there is no chromium on the PATH"
        );
        return;
    };
    let sandbox = Sandbox::new();
    let dashboard = Dashboard::start(&sandbox);
    let mut command = sandbox.command(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    command.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    command.arg(format!(
        "--user-data-dir={}",
        sandbox.tmp.join("browser").display()
    ));
    // Long enough in the page's own time for the script to fetch both of its parts.
    command.args([
        "--virtual-time-budget=35000",
        "--enable-logging=stderr",
        "--dump-dom",
    ]);
    let output = command
        .arg(format!("http://{}/", dashboard.address))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!log.contains(":CONSOLE"), "{log}");
    let page = stdout(output);
    assert!(
        page.contains("<title>tare dashboard</title>") && page.contains("<body>"),
        "{page}"
    );
    assert!(
        page.contains(&MARKUP.replace('<', "&lt;").replace('>', "&gt;")) && !page.contains("<img")
    );
    assert!(
        page.contains("<title>60-70% degraded: 50.0% (35.2% to 64.8%)</title>")
            && page.contains("class=\"whisker\"")
    );
}
