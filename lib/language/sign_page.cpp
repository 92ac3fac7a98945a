#include "language/sign_page.h"

#include <map>

#include "imaging/decode.h"
#include "report/html.h"
#include "report/thumbnails.h"

namespace arsl {
namespace {

constexpr int picture_quality = 90;

constexpr const char* style = R"(
:root { color-scheme: light dark; --warning: light-dark(#b04000, #ffab70); }
body { font: 1.4rem system-ui, sans-serif; max-width: 75rem; margin: 0 auto; padding: 1rem; }
main { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; }
h2 { font-size: 1.5rem; font-weight: normal; text-align: center; margin: .4rem 0; overflow-wrap: anywhere; }
h2 del { color: var(--warning); }
h2 ins { text-decoration: none; }
.signs { display: flex; flex-wrap: wrap; gap: .25rem; }
figure { margin: 0; width: 8rem; text-align: center; }
figure div { height: 8rem; background-size: cover; print-color-adjust: exact; }
.missing { color: var(--warning); }
.missing div { box-sizing: border-box; border: 1px dashed; font-size: 1rem; line-height: 8rem; }
footer { font-size: .8rem; opacity: .75; margin-top: 2rem; }
)";

// A style rule for each distinct picture.
class PictureRules {
 public:
  size_t number_of(const cv::Mat& picture) {
    const auto [known, is_new] = numbers_.emplace(picture.data, numbers_.size());
    if (is_new) {
      rules_ += markup(".p{} {{ background-image: url(data:image/jpeg;base64,{}); }}\n", known->second,
                       base64(encode_jpeg(picture, picture_quality)));
    }
    return known->second;
  }

  const Html& rules() const { return rules_; }

 private:
  std::map<const uint8_t*, size_t> numbers_;
  Html rules_;
};

Html figure_of(const Storyboard::Sign& sign, PictureRules& pictures) {
  if (sign.picture.empty()) {
    return markup("<figure class=missing><div>لا توجد صورة</div><figcaption>{}</figcaption></figure>\n",
                  sign.name);
  }
  return markup(
      "<figure><div class=p{0} role=img aria-label=\"إشارة "
      "{1}\"></div><figcaption>{1}</figcaption></figure>\n",
      pictures.number_of(sign.picture), sign.name);
}

Html section_of(const Storyboard::Panel& panel, PictureRules& pictures) {
  const Html heading = panel.mistyped.empty()
                           ? isolated(panel.text)
                           : markup("<del>{}</del> ← <ins>{}</ins>", panel.mistyped, panel.text);
  Html figures;
  for (const Storyboard::Sign& sign : panel.signs) figures += figure_of(sign, pictures);
  return markup("<section><h2>{}</h2><div class=signs dir={}>\n{}</div></section>\n", heading,
                panel.left_to_right ? "ltr" : "rtl", figures);
}

}  // namespace

std::string render_sign_page(const Storyboard& board) {
  PictureRules pictures;
  Html sections;
  for (const Storyboard::Panel& panel : board.panels) sections += section_of(panel, pictures);
  Html credits;
  for (const std::string& credit : board.credits) credits += markup("<p>Pictures: {}</p>", credit);
  return markup(
             "<!doctype html>\n<html lang=ar dir=rtl>\n<meta charset=utf-8>\n"
             "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
             "<title>النص بلغة الإشارة</title>\n<style>{}{}</style>\n<main>\n{}</main>\n"
             "<footer lang=en dir=ltr>{}</footer>\n</html>\n",
             Html{style}, pictures.rules(), sections, credits)
      .source;
}

}  // namespace arsl
