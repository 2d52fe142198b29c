# shellcheck shell=bash
# Sourced after tools/setup.sh.

# install_broker VERSION: installs that RabbitMQ from conda-forge under build/, and prints where.
install_broker() {
  # shellcheck disable=SC2154 # tools/setup.sh sets it.
  local folder=$root/build/rabbitmq-$1
  if [[ ! -x $folder/bin/rabbitmq-server ]]; then
    if ! is_present micromamba; then
      echo "RabbitMQ $1 comes from conda-forge. Please install micromamba, then try again." >&2
      return 2
    fi
    echo "Installing RabbitMQ $1 from conda-forge in $folder" >&2
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge \
      "rabbitmq-server=$1" >&2 || return
  fi
  echo "$folder"
}
