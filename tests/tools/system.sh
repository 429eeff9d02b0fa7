#!/usr/bin/env bash
# usage: system.sh NEED...   where NEED is build, browser, git, postgres, node, python, desktop, deploy or machines
# Installs what is missing from Debian's packages. On other systems, says what to install.
set -euo pipefail
source "$(dirname "$0")/common.sh"

packages=()
advice=()

# lack 'DEBIAN PACKAGES' 'WHAT TO INSTALL ELSEWHERE'
lack() {
  local names
  read -ra names <<<"$1"
  packages+=("${names[@]}")
  advice+=("$2")
}

# Not Ubuntu, which has apt-get but ships Chromium only as a snap.
is_debian() { grep -qx 'ID=debian' /etc/os-release 2>/dev/null; }

has_chrome() {
  if [[ -n ${SKILLWATCH_CHROME:-} ]]; then
    have "$SKILLWATCH_CHROME" || die "SKILLWATCH_CHROME is $SKILLWATCH_CHROME, which is not a program"
    return
  fi
  local name
  for name in chromium-headless-shell chrome-headless-shell chromium chromium-browser \
    google-chrome google-chrome-stable \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    "/Applications/Chromium.app/Contents/MacOS/Chromium"; do
    have "$name" && return
  done
  return 1
}

# With no font, text has no size, and so nothing on a page counts as visible.
has_font() { [[ -n $(find /usr/share/fonts -name '*.[ot]tf' -print -quit 2>/dev/null) ]]; }

for need in "$@"; do
  case $need in
  build)
    have cargo || die "cargo is missing: install Rust 1.94 or later with rustup"
    have cc || lack build-essential "a C compiler"
    ;;
  browser)
    has_chrome || lack chromium-headless-shell "Chrome or Chromium, on PATH or named by SKILLWATCH_CHROME"
    if is_debian && ! has_font; then lack fonts-liberation "a font"; fi
    ;;
  git)
    have git || lack "git ca-certificates" git
    have ssh-keygen || lack openssh-client OpenSSH
    ;;
  postgres)
    have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
      lack postgresql "PostgreSQL, with initdb and pg_ctl on PATH"
    ;;
  node) have npm || lack "nodejs npm" "Node.js 20.19 or later, with npm" ;;
  python) python3 -c 'import ensurepip' 2>/dev/null || lack python3-venv "Python 3.10 or later, with venv" ;;
  desktop)
    have chromium || have google-chrome || lack chromium "Chrome or Chromium with a window"
    have Xvfb || lack xvfb Xvfb
    have xdotool || lack xdotool xdotool
    ;;
  deploy)
    have systemd-analyze || lack systemd systemd
    have bwrap || lack bubblewrap bubblewrap
    have tini || lack tini tini
    have adduser || lack adduser adduser
    ;;
  machines)
    ((EUID == 0)) || die "only root can boot a machine and run a pod"
    have debootstrap || lack debootstrap debootstrap
    have systemd-nspawn || lack systemd-container systemd-nspawn
    have buildah || lack buildah buildah
    have podman || lack "podman catatonit" podman
    have runc || lack runc runc
    ;;
  *) die "unknown need: $need" ;;
  esac
done

if ((${#packages[@]})); then
  is_debian || die "please install:$(printf '\n  - %s' "${advice[@]}")"
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    have sudo || die "please run as root: apt-get install ${packages[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "installing ${packages[*]}" >&2
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >&2
fi

if [[ " $* " == *" node "* ]] && (($(node -p 'parseInt(process.versions.node)') < 20)); then
  die "Node.js $(node --version) is too old: install 20.19 or later"
fi
