name: Images

on:
  push:
    tags: ["v*"]

permissions:
  contents: read
  packages: write

jobs:
  publish:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: image, suffix: "" }
          - { target: cuda-image, suffix: "-cuda" }
    steps:
      - uses: actions/checkout@v4
      - name: Make room for CUDA
        if: matrix.suffix != ''
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Build and publish
        env:
          TARGET: ${{ matrix.target }}
          SUFFIX: ${{ matrix.suffix }}
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}$SUFFIX
          published=ghcr.io/${GITHUB_REPOSITORY,,}:$version
          make "$TARGET" ENGINE=docker
          # This fails if the tag is not the package's version.
          docker tag "localhost/asmaudit:$version" "$published"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$published"
