#!/usr/bin/env bash
# Installs cairn outside the checkout, from `npm pack` and with --git also from a git URL of the last commit.
# Each install must run the quickstart and the embedding example, and type-check a TypeScript program.
# Then it builds the archive, which must work with nothing on the PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install() { npm install --no-audit --no-fund --loglevel=error "$@"; }

install_packed() {
  (cd "$root" && npm pack --loglevel=error --pack-destination "$scratch" > /dev/null)
  # The version of SQLite is pinned, so the checkout's build serves, and saves minutes of compiling.
  install --ignore-scripts "$scratch"/cairn-*.tgz
  cp -r "$root/node_modules/better-sqlite3/build" node_modules/better-sqlite3/
}

install_git() { install "git+file://$root"; }

check() {
  local folder=$scratch/$1
  mkdir "$folder"
  cd "$folder"
  echo '{ "type": "module", "private": true }' > package.json
  "install_$1"
  cp -r "$root/examples/quickstart" "$root/examples/embedding" "$root/test/package/program.ts" .
  rm -rf quickstart/terraform.tfstate* embedding/terraform.tfstate*
  node_modules/.bin/cairn -chdir=quickstart apply -auto-approve | grep "Resources: 3 added"
  node embedding/main.mjs | grep "succeeded: 201 added"
  "$root/node_modules/.bin/tsc" --noEmit --strict --module nodenext --target es2023 --types node program.ts
  echo "The $1 install works."
}

check_archive() {
  local folder="$scratch/an archive" file url
  file=$(cd "$root" && node scripts/build-archive.mjs "$folder")
  cd "$folder"
  sha256sum --check "$file.sha256"
  tar -xzf "$file"
  ln -s cairn/bin/cairn terraform
  local bare=(env -i PATH=/nowhere "HOME=$folder")
  local cairn=("${bare[@]}" cairn/bin/cairn -chdir=cairn/examples/quickstart)
  "${cairn[@]}" apply -auto-approve | grep "Resources: 3 added"
  "${bare[@]}" ./terraform version | grep "^Terraform v"

  # Some shells drop a variable whose name has a dash. The function loads a library that is not in the bundle.
  echo 'variable "my-name" { default = "dropped" }' > main.tf
  echo 'cidrhost(var.my-name, 1)' | "${bare[@]}" TF_VAR_my-name=fd00::/64 cairn/bin/cairn console | grep fd00::1
  # Most libraries are loaded only by the command that needs them, so each is loaded here.
  (cd cairn/lib && "${bare[@]}" ./node --input-type=module --eval "
    for (const name in $(cd "$root" && npm pkg get dependencies)) if (!name.startsWith('@types/')) await import(name);")

  coproc ui { exec "${cairn[@]}" ui; }
  read -r _ url <&"${ui[0]}"
  local status=0
  curl -fsS "$url" | grep -i "<title>cairn" > /dev/null || status=$?
  curl -fsS "${url/\?/api/runs?}" | grep succeeded > /dev/null || status=$?
  kill "$ui_PID"
  [[ $status == 0 ]]
  echo "The archive works."
}

check packed
check_archive
if [[ ${1:-} == --git ]]; then check git; fi
